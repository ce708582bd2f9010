import type { LanguageModelV3 } from '@ai-sdk/provider';
import { z } from 'zod';
import { isRecord } from '../base/json.ts';
import { nearest } from '../base/nearest.ts';
import { VARIABLE } from '../base/variables.ts';
import { closedObject, failIn, label, oneOf, oneOrMore, orShort, SECRET_NAME, text, withVariables } from './fields.ts';

/** Keys that only some providers act on. Elsewhere they are errors, since ignoring one would mislead. */
const PROVIDER_KEYS = [
  'baseUrl',
  'apiKeyEnv',
  'headers',
  'extraBody',
  'toolCalling',
  'batchDir',
  'batch',
  'reasoning',
  'inputRole',
  'contextSize',
  'bits',
  'region',
  'profile',
  'project',
  'location',
] as const;

interface ProviderRules {
  takes: (typeof PROVIDER_KEYS)[number][];
  /** It is served at an address that only the user knows. */
  needsAddress?: true;
}

const overHttp = (...more: ProviderRules['takes']): ProviderRules => ({
  takes: ['baseUrl', 'apiKeyEnv', 'headers', 'extraBody', 'toolCalling', 'reasoning', ...more],
});

/** What a config may say of each provider. All else about it is in its record, in `models/providers/providers.ts`. */
export const PROVIDER_RULES = {
  openai: overHttp('batch'),
  anthropic: overHttp('batch'),
  google: overHttp('batch'),
  azure: { ...overHttp(), needsAddress: true },
  bedrock: overHttp('region', 'profile'),
  vertex: overHttp('project', 'location'),
  deepseek: overHttp(),
  moonshot: overHttp(),
  zai: overHttp(),
  openrouter: overHttp(),
  vllm: { ...overHttp('inputRole', 'batchDir'), needsAddress: true },
  llamacpp: { ...overHttp('inputRole'), needsAddress: true },
  ollama: overHttp('contextSize'),
  'openai-compatible': { ...overHttp('inputRole', 'batchDir'), needsAddress: true },
  local: { takes: ['contextSize', 'bits', 'toolCalling'] },
  /** Stands for an AI SDK model object, which only a program can give. */
  sdk: { takes: ['toolCalling'] },
} satisfies Record<string, ProviderRules>;

export type ProviderName = keyof typeof PROVIDER_RULES;

const PROVIDERS = Object.keys(PROVIDER_RULES).filter((name) => name !== 'sdk');

/** The roles that need no model, by the one name that each takes. */
export const KEYLESS = { reference: 'answer', generator: 'rules', validator: 'match', judge: 'match' } as const;

const baseUrl = z.string().superRefine((value, context) => {
  const fail = failIn(context);
  const url = URL.canParse(value) ? new URL(value) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password)
    return fail(
      [],
      'give an address such as http://127.0.0.1:8000/v1, with no password in it. A key goes in the variable that apiKeyEnv names.',
    );
  if (value.split('?')[0]?.match(VARIABLE)) fail([], 'variables are read only in the query. Write the address out.');
  for (const [name, given] of url.searchParams) {
    // Azure Functions call their key `code`, and signed addresses `sig`.
    if ((SECRET_NAME.test(name) || /^(code|sig)$/.test(name)) && !given.match(VARIABLE))
      fail(
        [],
        `keep the secret out of the config. Write ${name}=\${NAME}, and set NAME in the environment or in .env, or use apiKeyEnv.`,
      );
  }
});

const headers = withVariables.superRefine((values, context) => {
  const names = Object.keys(values);
  for (const [index, name] of names.entries()) {
    const fail = (message: string) => failIn(context)([name], message);
    if (/^(content-length|transfer-encoding|connection|keep-alive|upgrade|expect)$/i.test(name))
      fail('this header is set by the connection. Remove it.');
    if (names.slice(0, index).some((other) => other.toLowerCase() === name.toLowerCase()))
      fail('this header is given twice, since case does not count. Remove one.');
  }
});

// Some keys are valid names too, and messages repeat the name. Their long run of letters and digits gives them away.
const VARIABLE_NAME = /^(?!.*[A-Za-z0-9]{28})[A-Za-z_]\w{0,63}$/;

export const CLOUD_REGION = /^[a-z]+(-[a-z0-9]+)*$/;

const rate = z.number().nonnegative();

const isSdkObject = (value: unknown): value is LanguageModelV3 =>
  typeof (value as Partial<LanguageModelV3> | undefined)?.doGenerate === 'function';

export const modelFields = {
  name: label.optional(),
  model: text,
  /** Where an AI SDK object that was given as `model` is kept. */
  sdkObject: z.custom<LanguageModelV3>(isSdkObject, 'give an AI SDK object as model, from a program.').optional(),
  /** Several are replicas of one model. */
  baseUrl: oneOrMore(baseUrl).optional(),
  apiKeyEnv: z
    .string()
    .regex(VARIABLE_NAME, 'give the name of an environment variable, such as OUR_KEY, and not the key itself.')
    .optional(),
  /** Sent with every request. A `${NAME}` in a value, or in the query of `baseUrl`, is a secret from that variable. */
  headers: headers.optional(),
  /** Bedrock's region, and a profile in AWS's files. */
  region: z.string().regex(CLOUD_REGION, 'give a region such as us-east-1.').optional(),
  profile: text.optional(),
  /** Vertex's project and location. */
  project: text.optional(),
  location: z.string().regex(CLOUD_REGION, 'give a location such as us-east5, or global.').optional(),
  batchDir: text.optional(),
  /** Sends single-turn calls through the provider's batch API. */
  batch: z.boolean().optional(),
  /** US dollars for a million tokens. */
  price: closedObject({
    input: rate,
    output: rate,
    cacheRead: rate.optional(),
    cacheWrite: rate.optional(),
  }).optional(),
  reasoning: oneOf(['off', 'low', 'medium', 'high', 'max']).optional(),
  /** Sends untrusted text in the `input` role, as Meta-SecAlign needs. */
  inputRole: z.boolean().optional(),
  /** Names what is served, in place of `baseUrl`, when stored replies are looked up. */
  deployment: text.optional(),
  concurrency: z.int().min(1).max(4096).optional(),
  /** `null` sends none. */
  temperature: z.number().min(0).max(2).nullable().optional(),
  maxTokens: z.int().positive().optional(),
  contextSize: z.int().positive().optional(),
  /** Quantizes a local model's weights. */
  bits: z.literal(8, 'give 8, or leave it out for the weights as they were published.').optional(),
  /** Seconds for one try. */
  timeout: z.number().positive().max(86_400).optional(),
  retries: z.int().min(0).max(100).optional(),
  structuredOutput: oneOf(['schema', 'json', 'off']).optional(),
  /** `text` describes tools in the system prompt, for a model with no tool calling of its own. */
  toolCalling: oneOf(['native', 'text']).optional(),
  extraBody: z.record(z.string(), z.json()).optional(),
};

const plainModel = closedObject(modelFields);
export type ModelSpec = z.infer<typeof plainModel>;

export function splitModel(model: string): { provider: ProviderName; id: string } {
  const slash = model.indexOf('/');
  return { provider: model.slice(0, slash) as ProviderName, id: model.slice(slash + 1) };
}

/** An application has no model, and always a name. */
export function nameOf(spec: Partial<Pick<ModelSpec, 'name' | 'model'>>): string {
  return (spec.name ?? spec.model) as string;
}

/** False for a name that is no provider's. */
export function needsAddress(provider: ProviderName): boolean {
  return !!(PROVIDER_RULES[provider] as ProviderRules | undefined)?.needsAddress;
}

export function checkModel(spec: ModelSpec, context: z.RefinementCtx): void {
  const fail = failIn(context);
  const { provider, id } = splitModel(spec.model);
  if (!spec.model.includes('/') || !id) {
    fail(['model'], `write "${spec.model}" as provider/name. The providers are ${PROVIDERS.join(', ')}.`);
  } else if (!(provider === 'sdk' ? spec.sdkObject : PROVIDERS.includes(provider))) {
    fail(['model'], `unknown provider "${provider}". Did you mean "${nearest(provider, PROVIDERS)}"?`);
  } else {
    const { takes }: ProviderRules = PROVIDER_RULES[provider];
    for (const key of PROVIDER_KEYS) {
      if (spec[key] !== undefined && !takes.includes(key)) fail([key], `${provider} models take no ${key}. Remove it.`);
    }
    if (spec.bits && provider === 'local' && /\.gguf$/i.test(id))
      fail(['bits'], 'a GGUF file is run as it is. Remove bits, or name a file that has 8 (Q8_0).');
    if (spec.baseUrl && spec.batchDir) fail(['batchDir'], 'give baseUrl or batchDir, not both.');
    if (spec.headers && spec.batchDir) fail(['headers'], 'batch files carry no headers. Remove them.');
    if (spec.profile && spec.apiKeyEnv) fail(['profile'], 'give apiKeyEnv or profile, not both.');
    if (provider === 'azure' && !spec.baseUrl) {
      fail(['model'], `name its resource: { model: ${spec.model}, baseUrl: https://RESOURCE.openai.azure.com }.`);
    } else if (needsAddress(provider) && !spec.baseUrl && !spec.batchDir) {
      fail(
        ['model'],
        `say where it is served: { model: ${spec.model}, baseUrl: http://127.0.0.1:8000/v1 }, or give a batchDir.`,
      );
    }
  }
}

function longForm(value: unknown): unknown {
  const spec = typeof value === 'string' || isSdkObject(value) ? { model: value } : value;
  if (!isRecord(spec) || !isSdkObject(spec.model)) return spec;
  return { ...spec, model: `sdk/${spec.model.provider}/${spec.model.modelId}`, sdkObject: spec.model };
}

/** Also takes a model's bare name, or an AI SDK object. */
export const orBareModel = <Long extends z.ZodType>(long: Long) => orShort(text, longForm, long);

export const modelSchema = orBareModel(plainModel.superRefine(checkModel));

/** A model, or the role's keyless stand-in, which is read as `{ model: name }`. */
export function roleSchema(keyless: string) {
  return orBareModel(
    plainModel.superRefine((spec, context) => {
      if (spec.model !== keyless) checkModel(spec, context);
    }),
  );
}
