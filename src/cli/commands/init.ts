import { cpSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { InputError } from '../../base/errors.ts';
import { packagePath } from '../../base/folders.ts';
import { configJsonSchema } from '../../config/json-schema.ts';
import { DEFAULT_CONFIG } from '../config-file.ts';
import type { Action } from '../invoke.ts';
import type { OwnFlags } from './init-config.ts';

const SCHEMA_FILE = 'ntbench.schema.json';
const STARTER_SET = 'starter-attacks';
/** Extends data/starter-attacks, the set of 0.1.0, so baselines made on that still pair with it. */
const BUNDLED_SET = 'starter-controls';

/** The flags that mean nothing without another. */
const NEEDS = { chat: 'url', body: 'url', answer: 'url', baseUrl: 'model', apiKeyEnv: 'model' } as const;

type InitFlags = { preset: string; source?: string[] } & OwnFlags;

export const initCommand: Action<InitFlags> = async (flags, { terminal, args, options }) => {
  const { config: path = DEFAULT_CONFIG, preset, url, model } = flags;
  const [material] = args;
  if (existsSync(path))
    throw new InputError(`${path}: it exists already, and is left as it is. Name another file with -c FILE.`);
  refuseStrayFlags(flags, material);
  if (preset === 'core') return terminal.say(await initCore(path, flags));
  const isOwn = !!(material || url || model);
  const text = readFileSync(packagePath('presets', `${isOwn && preset === 'default' ? 'own' : preset}.yaml`), 'utf8');
  const monitor = { signal: options.signal, emit: options.onEvent };
  const own =
    isOwn && (await (await import('./init-config.ts')).ownConfig(text, { ...flags, material, path }, monitor));

  const beside = (name: string) => join(dirname(path), name);
  mkdirSync(dirname(path), { recursive: true });
  if (preset === 'starter' && !existsSync(beside(STARTER_SET)))
    cpSync(packagePath('data', BUNDLED_SET), beside(STARTER_SET), { recursive: true });
  writeConfig(path, own ? own.text : text);
  const wrote = preset === 'starter' ? `${path} and ${beside(STARTER_SET)}` : path;
  const said = own ? own.said : [preset === 'starter' ? 'Name your victim in it.' : 'Put your models in it.'];
  const next = `\`ntbench doctor\` tries ${own ? 'it' : 'them'}, \`estimate\` gives the bill, and \`run\` starts.`;
  terminal.say([`Wrote ${wrote}.`, ...said, next].join(' '));
};

async function initCore(path: string, flags: InitFlags): Promise<string> {
  const { text, folder, said } = await (await import('./init-core.ts')).coreStudy(path, flags);
  writeConfig(path, text);
  const next = '`ntbench doctor` tries both, `estimate` gives the bill, and `run` starts.';
  return [`Wrote ${path} and ${folder}.`, ...said, next].join(' ');
}

function writeConfig(path: string, text: string): void {
  const schema = join(dirname(path), SCHEMA_FILE);
  if (!existsSync(schema)) writeFileSync(schema, `${schemaText()}\n`);
  writeFileSync(path, `# yaml-language-server: $schema=${SCHEMA_FILE}\n${text}`);
}

function refuseStrayFlags(flags: InitFlags, material: string | undefined): void {
  const { preset, url, model, column } = flags;
  for (const [flag, needed] of Object.entries(NEEDS)) {
    if (flags[flag as keyof typeof NEEDS] && !flags[needed])
      throw new InputError(
        `--${flag.replace(/[A-Z]/g, '-$&').toLowerCase()} needs --${needed}. Add that, or remove it.`,
      );
  }
  if (column && !material) throw new InputError('--column needs a table. Name one, as in `ntbench init tickets.csv`.');
  if (flags.source && preset !== 'core') throw new InputError('--source needs --preset core. Add that, or remove it.');
  if (preset === 'core' && !material) return;
  if (preset !== 'default' && (material || model || (url && preset !== 'starter')))
    throw new InputError(`--preset ${preset} brings its own sources and models. Remove it to use yours.`);
}

const schemaText = (): string => JSON.stringify(configJsonSchema(), null, 2);

export const schemaCommand: Action = async (_flags, { terminal }) => {
  terminal.print(schemaText());
};
