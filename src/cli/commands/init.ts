import { copyFileSync, existsSync, mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { InputError } from '../../base/errors.ts';
import { packagePath } from '../../base/folders.ts';
import { type ConfigFlag, DEFAULT_CONFIG } from '../config-file.ts';
import type { Action } from '../invoke.ts';

export const initCommand: Action<ConfigFlag & { preset: string }> = async (
  { config: path = DEFAULT_CONFIG, preset },
  { terminal },
) => {
  if (existsSync(path))
    throw new InputError(`${path}: it exists already, and is left as it is. Name another file with -c FILE.`);
  mkdirSync(dirname(path), { recursive: true });
  copyFileSync(packagePath('presets', `${preset}.yaml`), path);
  terminal.say(
    `Wrote ${path}. Put your models in it. \`ntbench doctor\` tries them, \`estimate\` gives the bill, and \`run\` starts.`,
  );
  return undefined;
};
