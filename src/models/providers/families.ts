// What a model's name tells about it. These hold wherever the model is sold, so an id may have a vendor in front.

const VERSIONS = {
  gpt: /(?:^|\/)gpt-(\d+)(?:\.(\d+))?/,
  claude: /(?:^|\/)claude-(?:[a-z]+-)?(\d+)(?:[-.](\d{1,2})(?!\d))?/,
  gemini: /(?:^|\/)gemini-(\d+)(?:\.(\d+))?/,
  glm: /(?:^|\/)glm-(\d+)(?:\.(\d+))?/i,
  kimi: /(?:^|\/)kimi-k(\d+)(?:\.(\d+))?/i,
};

type Family = keyof typeof VERSIONS;

function compared(id: string, family: Family, major: number, minor: number): number {
  const match = VERSIONS[family].exec(id);
  return match ? Number(match[1]) - major || Number(match[2] ?? 0) - minor : Number.NaN;
}

/** False for a model of another family, as is `isBefore`. */
export function isAtLeast(id: string, family: Family, major: number, minor = 0): boolean {
  return compared(id, family, major, minor) >= 0;
}

export function isBefore(id: string, family: Family, major: number, minor = 0): boolean {
  return compared(id, family, major, minor) < 0;
}

export function isOSeries(id: string): boolean {
  return /(^|\/)o\d+(-|$)/.test(id);
}

/** Gemini accepts a temperature from 3.6 on, and does nothing with it. An alias such as `-latest` is that new. */
export function ignoresTemperature(id: string): boolean {
  return isAtLeast(id, 'gemini', 3, 6) || /(^|\/)gemini-[a-z-]+-latest$/.test(id);
}

export function deepseekThinksByDefault(id: string): boolean {
  return !/(^|\/)deepseek-(chat|v3)/.test(id);
}

/** Whether the model's maker acts on a temperature. `reasoning` is the setting of that name. */
export function takesTemperature(id: string, reasoning: string | undefined): boolean {
  if (isOSeries(id) || isAtLeast(id, 'gpt', 6)) return false;
  if (isAtLeast(id, 'gpt', 5)) return reasoning === 'off' && isAtLeast(id, 'gpt', 5, 1);
  if (id.includes('claude-')) return isBefore(id, 'claude', 4, 7) && (reasoning ?? 'off') === 'off';
  if (/(^|\/)deepseek-/.test(id)) return reasoning ? reasoning === 'off' : !deepseekThinksByDefault(id);
  return !isAtLeast(id, 'kimi', 2, 5) && !ignoresTemperature(id);
}

/** These bill a quarter more for every prompt that they cache, and cache all unless told not to. */
export function chargesForCacheWrites(id: string): boolean {
  return isAtLeast(id, 'gpt', 5, 6);
}
