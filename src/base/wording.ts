/** "1 sample", "1,399 samples". */
export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${count.toLocaleString('en-US')} ${count === 1 ? noun : plural}`;
}

export function clipped(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, '')}…`;
}

/** `sources[0].limit`, for a path into parsed data. */
export function pathText(path: readonly PropertyKey[]): string {
  return path
    .map((step) => (typeof step === 'number' ? `[${step}]` : `.${String(step)}`))
    .join('')
    .replace(/^\./, '');
}

/** The first thing that a schema found wrong, in a few words. */
export function firstIssue(error: { issues: { path: PropertyKey[]; message: string }[] }): string {
  const [issue] = error.issues;
  return issue?.path.length ? `${pathText(issue.path)}: ${issue.message}` : (issue?.message ?? 'invalid');
}

export function dollars(amount: number): string {
  const digits = amount > 0 && amount < 0.1 ? 4 : 2;
  return `$${amount.toLocaleString('en-US', { minimumFractionDigits: 2, maximumFractionDigits: digits })}`;
}

export function causeText(cause: string, retry: boolean): string {
  return `${cause}; ${retry ? 'running again may' : 'a plain retry cannot'} mend this`;
}

/** A message's pieces, of which every second one stood between single backticks. */
export function splitAtCode(message: string): string[] {
  return message.split(/(?<![^\s(])`([^`\s][^`\n]*)`(?![`\w])/);
}
