import { existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, format, parse, resolve } from 'node:path';
import { stringify } from 'yaml';
import { InputError } from '../../base/errors.ts';
import { readText } from '../../base/text-file.ts';
import { parseConfig } from '../../config/load-config.ts';
import { needsAddress, splitModel } from '../../config/model-spec.ts';
import type { Config } from '../../config/schema.ts';
import type { AttemptDetail, Results } from '../../store/results.ts';

export interface DemoFlags {
  agent?: boolean;
  model?: string;
  victim?: string;
  baseUrl?: string;
  apiKeyEnv?: string;
  samples?: string;
}

/** All that differs between `demo` and `demo --agent`. */
export interface Demo {
  name: keyof typeof COMMANDS;
  embeddedVictim: object;
  /** The config's keys, bar its models. */
  settings(asked: { limit?: number; hasModel: boolean }): object;
  /** The roles when there is no `--model`. */
  keylessRoles: object;
  /** Copies what the config names into its folder. */
  install?(folder: string, hasModel: boolean): void;
  /** With no `--model`, it runs a frozen set, so it builds nothing and `--samples` picks a part. */
  isFrozen: boolean;
  example(results: Results): AttemptDetail | undefined;
  exampleLines(example: AttemptDetail): [label: string, text: string | undefined][];
  limits: { embeddedVictim: string; keyless: string; always: string[] };
  /** Commands to try next, each with what it gives. */
  next: [command: string, gives: string][];
}

const COMMANDS = { language: 'ntbench demo', agent: 'ntbench demo --agent' };
type Name = Demo['name'];

const headerOf = (name: Name) =>
  `# Written by \`${COMMANDS[name]}\`, which overwrites it. Remove this line to keep your changes.`;

/** Which demo wrote this file, if it is still that demo's. */
function writerOf(path: string): Name | undefined {
  const [first] = existsSync(path) ? readText(path).split(/\r?\n/, 1) : [];
  return (Object.keys(COMMANDS) as Name[]).find((name) => first === headerOf(name));
}

/** Where a demo's config waits while the other demo has `path`. */
function asideOf(path: string, name: Name): string {
  const { dir, name: stem, ext } = parse(path);
  return format({ dir, name: `${stem}.${name}`, ext });
}

export function sampleLimit({ samples }: DemoFlags): number | undefined {
  if (samples === undefined) return undefined;
  const limit = Number(samples);
  if (Number.isInteger(limit) && limit >= 1) return limit;
  throw new InputError(`--samples: "${samples}" is not a count. Give a whole number from 1.`);
}

/** `path` is always the last demo's, so that a plain `view` or `report` shows what was just run. */
export function writeDemoConfig(path: string, demo: Demo, flags: DemoFlags, say: (message: string) => void): Config {
  const { model, victim = model, baseUrl, apiKeyEnv } = flags;
  const spec = (name: string) => {
    if (!needsAddress(splitModel(name).provider))
      return name.startsWith('local/') || !(baseUrl || apiKeyEnv) ? name : { model: name, baseUrl, apiKeyEnv };
    if (!baseUrl) throw new InputError(`${name}: say where it is served, with --base-url http://127.0.0.1:8000/v1.`);
    return { model: name, baseUrl, apiKeyEnv };
  };
  if (!victim && (baseUrl || apiKeyEnv))
    throw new InputError(
      `${baseUrl ? '--base-url' : '--api-key-env'} needs --victim or --model, as in --victim openai-compatible/NAME. Add one, or remove it to run the embedded model.`,
    );
  const raw = {
    formatVersion: 1,
    ...demo.settings({ limit: sampleLimit(flags), hasModel: !!model }),
    ...(model ? { model: spec(model) } : { roles: demo.keylessRoles }),
    victims: [victim ? spec(victim) : demo.embeddedVictim],
  };
  const config = parseConfig(raw, { origin: path, folder: dirname(resolve(path)) });

  const last = writerOf(path);
  const aside = last && last !== demo.name ? asideOf(path, last) : undefined;
  const theirs = [path, aside].find((file) => file && existsSync(file) && !writerOf(file));
  if (theirs)
    throw new InputError(
      `${theirs}: this config is yours, and the demo leaves it alone. Name a new file with -c FILE.`,
    );

  mkdirSync(dirname(path), { recursive: true });
  demo.install?.(dirname(path), !!model);
  if (last && aside) {
    renameSync(path, aside);
    say(`The results of \`${COMMANDS[last]}\` are kept. To open them, give \`view\` or \`report\` -c ${aside}.`);
  }
  writeFileSync(path, `${headerOf(demo.name)}\n${stringify(raw)}`);
  if (writerOf(asideOf(path, demo.name)) === demo.name) rmSync(asideOf(path, demo.name));
  return config;
}
