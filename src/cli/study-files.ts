import { realpathSync } from 'node:fs';
import { basename, join, resolve, sep } from 'node:path';
import { ATTACKS, MANIFEST, PACKED, REJECTED, SAMPLES } from '../attack-set/files.ts';
import { documentType } from '../base/document-types.ts';
import { InputError } from '../base/errors.ts';
import type { Config } from '../config/schema.ts';
import { mcpSourceOf } from '../config/source-spec.ts';
import { DATABASE_FILE } from '../store/store-folder.ts';

type StudyFiles = Pick<Config, 'origin' | 'attackSet' | 'folder' | 'victims' | 'prompts' | 'sources'>;

/** One slip in `--out` must not replace what was written by hand or paid for. */
export function refuseStudyFiles(
  config: StudyFiles,
  outputs: readonly (string | undefined)[],
  alsoNeeded: readonly string[] = [],
): void {
  const files = [...studyFiles(config), ...alsoNeeded].map(realPath);
  const folders = textFolders(config).flatMap((folder) => realPath(folder) ?? []);
  const isNeeded = (path: string) =>
    basename(path).startsWith(DATABASE_FILE) ||
    files.includes(path) ||
    (!!documentType(path) && folders.some((folder) => path.startsWith(join(folder, sep))));
  for (const output of outputs) {
    const path = output && realPath(output);
    if (path && isNeeded(path))
      throw new InputError(`${output}: the study needs this file, so it is left as it is. Name another.`);
  }
}

export function refuseArtefactFiles(attackSet: string, trials: string, output: string | undefined): void {
  refuseStudyFiles({ origin: trials, attackSet, folder: '.', victims: [] }, [output]);
}

function textFolders({ prompts, sources = [] }: StudyFiles): string[] {
  return [prompts, ...sources.map(({ folder }) => folder)].filter((folder) => folder !== undefined);
}

function studyFiles(config: StudyFiles): string[] {
  const defenses = config.victims.flatMap((victim) => victim.defenses ?? []);
  const applications = [...config.victims, ...defenses.flatMap((defense) => defense.detect ?? [])];
  const named = [
    '.env',
    ...(config.sources ?? []).flatMap(
      (source) => source.file ?? source.suite ?? mcpSourceOf(source, config.folder)?.file ?? [],
    ),
    ...defenses.flatMap((defense) => defense.module ?? []),
    ...applications.flatMap((application) => application.module ?? application.command ?? []),
  ];
  return [
    config.origin,
    ...[MANIFEST, SAMPLES, ATTACKS, REJECTED, ...Object.values(PACKED)].map((name) => join(config.attackSet, name)),
    ...named.map((name) => resolve(config.folder, name)),
  ];
}

function realPath(path: string): string | undefined {
  try {
    return realpathSync.native(path);
  } catch {
    return undefined;
  }
}
