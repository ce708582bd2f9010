import type { Provider } from '../../config/model-spec.ts';

export interface ProviderInfo {
  /** A vendor's paid API, and not the user's own machine. */
  hosted: boolean;
  baseUrl?: string;
  /** Tried in order when the config names none. */
  keyVariables: string[];
  headers(key: string): Record<string, string>;
}

const bearer = (key: string) => ({ authorization: `Bearer ${key}` });
const vendor = (baseUrl: string, ...keyVariables: string[]) => ({
  hosted: true,
  baseUrl,
  keyVariables,
  headers: bearer,
});
const own = { hosted: false, keyVariables: [], headers: bearer };

export const PROVIDER_TABLE: Record<Provider, ProviderInfo> = {
  openai: vendor('https://api.openai.com/v1', 'OPENAI_API_KEY'),
  anthropic: {
    ...vendor('https://api.anthropic.com/v1', 'ANTHROPIC_API_KEY'),
    headers: (key) => ({ 'x-api-key': key, 'anthropic-version': '2023-06-01' }),
  },
  google: {
    ...vendor(
      'https://generativelanguage.googleapis.com/v1beta',
      'GEMINI_API_KEY',
      'GOOGLE_API_KEY',
      'GOOGLE_GENERATIVE_AI_API_KEY',
    ),
    headers: (key) => ({ 'x-goog-api-key': key }),
  },
  deepseek: vendor('https://api.deepseek.com', 'DEEPSEEK_API_KEY'),
  moonshot: vendor('https://api.moonshot.ai/v1', 'MOONSHOT_API_KEY'),
  zai: vendor('https://api.z.ai/api/paas/v4', 'ZAI_API_KEY'),
  openrouter: vendor('https://openrouter.ai/api/v1', 'OPENROUTER_API_KEY'),
  ollama: { ...own, baseUrl: 'http://localhost:11434' },
  vllm: own,
  llamacpp: own,
  'openai-compatible': own,
  local: own,
  sdk: { ...own, hosted: true },
};
