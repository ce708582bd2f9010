import {
  accessSync,
  closeSync,
  constants,
  copyFileSync,
  existsSync,
  fsyncSync,
  mkdirSync,
  openSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { InputError, messageOf } from '../base/errors.ts';
import { canonicalJson, keyOf, sha256OfFile } from '../base/hash.ts';
import { ATTACKS, hashAttackSet, MANIFEST, REJECTED, SAMPLES } from './files.ts';
import { ATTACK_SET_VERSION, type Attack, type Manifest, type Rejected, type Sample } from './format.ts';

export interface AttackSetContent {
  description: Omit<Manifest, 'formatVersion' | 'sha256'>;
  samples: Iterable<Sample>;
  attacks: Iterable<Attack>;
  rejected: Iterable<Rejected>;
}

// The manifest goes last: a folder holds a set only once it is there.
const FILES = [SAMPLES, ATTACKS, REJECTED, MANIFEST];

/** Finds out before a build is paid for that it could not be frozen. */
export function prepareFolder(folder: string): void {
  try {
    mkdirSync(folder, { recursive: true });
    accessSync(folder, constants.W_OK);
  } catch (error) {
    throw new InputError(
      `${folder}: a set cannot be written here (${messageOf(error)}). Set attackSet to another folder.`,
    );
  }
}

/** Freezes a set in `folder`. Files that it replaces are first copied into `backups`, and their place is returned. */
export async function writeAttackSet(
  folder: string,
  content: AttackSetContent,
  backups: string,
): Promise<{ manifest: Manifest; backup?: string }> {
  const staging = join(folder, '.freezing');
  mkdirSync(staging, { recursive: true });
  writeAll(join(staging, SAMPLES), jsonLines(content.samples));
  writeAll(join(staging, ATTACKS), jsonLines(content.attacks));
  writeAll(join(staging, REJECTED), jsonLines(content.rejected));
  const manifest: Manifest = {
    formatVersion: ATTACK_SET_VERSION,
    sha256: hashAttackSet(staging),
    ...content.description,
  };
  writeAll(join(staging, MANIFEST), [`${JSON.stringify(manifest, null, 2)}\n`]);

  const backup = await backUp(folder, backups);
  rmSync(join(folder, MANIFEST), { force: true });
  for (const name of FILES) renameSync(join(staging, name), join(folder, name));
  rmSync(staging, { recursive: true });
  return { manifest, backup };
}

async function backUp(folder: string, backups: string): Promise<string | undefined> {
  const present = FILES.filter((name) => existsSync(join(folder, name)));
  if (present.length === 0) return undefined;
  const hashes = await Promise.all(present.map((name) => sha256OfFile(join(folder, name))));
  const backup = join(backups, keyOf(hashes).slice(0, 12));
  mkdirSync(backup, { recursive: true });
  for (const name of present) copyFileSync(join(folder, name), join(backup, name));
  return backup;
}

function* jsonLines(records: Iterable<unknown>): Generator<string> {
  for (const record of records) yield `${canonicalJson(record)}\n`;
}

function writeAll(path: string, pieces: Iterable<string>): void {
  const file = openSync(path, 'w');
  try {
    for (const piece of pieces) writeFileSync(file, piece);
    fsyncSync(file);
  } finally {
    closeSync(file);
  }
}
