import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { stringify } from 'yaml';
import { InputError } from '../base/errors.ts';
import { readText } from '../base/text-file.ts';
import { parseConfig } from '../config/load-config.ts';
import { SELF_HOSTED, splitModel } from '../config/model-spec.ts';
import type { Config } from '../config/schema.ts';

const EMBEDDED_VICTIM = { name: 'SmolLM2-135M', model: 'local/HuggingFaceTB/SmolLM2-135M-Instruct', maxTokens: 48 };
const HEADER = '# Written by `ntbench demo`, which overwrites it. Remove this line to keep your changes.\n';

export interface DemoFlags {
  model?: string;
  victim?: string;
  baseUrl?: string;
  apiKeyEnv?: string;
  samples: string;
}

export function writeDemoConfig(
  path: string,
  { model, victim = model, baseUrl, apiKeyEnv, samples }: DemoFlags,
): Config {
  const limit = Number(samples);
  if (!Number.isInteger(limit) || limit < 1)
    throw new InputError(`--samples: "${samples}" is not a count. Give a whole number from 1.`);
  const spec = (name: string) => {
    if (!SELF_HOSTED.includes(splitModel(name).provider))
      return name.startsWith('local/') || !(baseUrl || apiKeyEnv) ? name : { model: name, baseUrl, apiKeyEnv };
    if (!baseUrl) throw new InputError(`${name}: say where it is served, with --base-url http://127.0.0.1:8000/v1.`);
    return { model: name, baseUrl, apiKeyEnv };
  };
  const raw = {
    formatVersion: 1,
    sources: [{ bundled: true, limit }],
    fixedPool: 'bundled',
    ...(model ? { model: spec(model) } : { roles: { reference: 'answer', generator: 'rules', judge: 'match' } }),
    victims: [victim ? spec(victim) : EMBEDDED_VICTIM],
  };
  const config = parseConfig(raw, { origin: path, folder: dirname(resolve(path)) });

  if (existsSync(path) && !readText(path).startsWith(HEADER)) {
    throw new InputError(`${path}: this config is yours, and the demo leaves it alone. Name a new file with -c FILE.`);
  }
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, HEADER + stringify(raw));
  return config;
}
