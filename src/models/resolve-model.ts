import { existsSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { InputError } from '../base/errors.ts';
import { canonicalJson, keyOf, sha256OfFile } from '../base/hash.ts';
import { type ModelSpec, nameOf, splitModel } from '../config/model-spec.ts';
import type { Role } from '../config/schema.ts';
import type { ResolvedModel } from './model.ts';
import { PROVIDERS } from './providers/providers.ts';

/** Without its `input` role this model is undefended, and a run would not measure it. */
const SECALIGN = /meta-secalign/i;

const DEFAULTS = {
  hosted: { maxTokens: 16_384, concurrency: 16, timeout: 600 },
  'self-hosted': { maxTokens: 4096, concurrency: 8, timeout: 600 },
  embedded: { maxTokens: 256, concurrency: 1, timeout: 3600 },
};

export type ModelRole = Role | 'victim';

export async function resolveModel(spec: ModelSpec, role: ModelRole): Promise<ResolvedModel> {
  const { provider, id } = splitModel(spec.model);
  const { runs } = PROVIDERS[provider];
  const local = runs === 'embedded';
  const defaults = DEFAULTS[runs];
  const name = nameOf(spec);
  // The generator samples at its server's default, for variety. Every other role should give its likeliest reply.
  const roleTemperature = role === 'generator' && !local ? null : 0;
  const settings = {
    temperature: spec.temperature === undefined ? roleTemperature : spec.temperature,
    maxTokens: spec.maxTokens ?? defaults.maxTokens,
    structuredOutput: spec.structuredOutput ?? 'schema',
    contextSize: spec.contextSize,
    bits: spec.bits,
    extraBody: spec.extraBody,
    // A header can choose the model behind a gateway. Its variables count by name, so a new secret changes nothing.
    headers: Object.keys(spec.headers ?? {}).length > 0 ? spec.headers : undefined,
    region: spec.region,
    project: spec.project,
    location: spec.location,
    reasoning: spec.reasoning,
    inputRole: spec.inputRole ?? (SECALIGN.test(id) && !local ? true : undefined),
  };
  const weights = local && isAbsolute(id) ? await hashOfWeights(id, name) : id;
  // The first replica stands for all, so that adding one costs nothing.
  const servedAt = spec.deployment ?? spec.baseUrl?.[0]?.replace(/\/+$/, '');
  // An SDK object hides its address and its middleware, so only names can tell two of them apart.
  const place = spec.sdkObject ? [name, servedAt] : servedAt;
  const keyAt = (where: unknown) => keyOf(provider, weights, where, canonicalJson(settings));
  const isHere = /^https?:\/\/(localhost|127(\.\d+){3}|\[::1\])([:/?]|$)/.test(servedAt ?? '');
  return {
    ...spec,
    ...settings,
    name,
    provider,
    id,
    key: keyAt(place),
    portableKey: keyAt(isHere ? undefined : place),
    concurrency: spec.concurrency ?? defaults.concurrency,
    timeout: spec.timeout ?? defaults.timeout,
    retries: spec.retries ?? 6,
  };
}

function hashOfWeights(path: string, name: string): Promise<string> {
  if (!existsSync(path))
    throw new InputError(`${name}: there is no file ${path}. Check the path, which is relative to the config.`);
  return sha256OfFile(path);
}
