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
import { readLines } from '../base/text-file.ts';
import { ADDITIONS, ATTACKS, hashAttackSet, MANIFEST, REJECTED, SAMPLES, STAGING } from './files.ts';
import { type Addition, ATTACK_SET_VERSION, type Attack, type Manifest, type Rejected, type Sample } from './format.ts';

export interface AttackSetContent {
  description: Omit<Manifest, 'formatVersion' | 'sha256'>;
  samples: Iterable<Sample>;
  attacks: Iterable<Attack>;
  rejected: Iterable<Rejected>;
  /** For an extension. The lines of the set in the folder then stay, and the others come after them. */
  additions?: readonly Addition[];
}

// The manifest goes last: a folder holds a set only once it is there.
const FILES = [SAMPLES, ATTACKS, ADDITIONS, REJECTED, MANIFEST];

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
  const staging = join(folder, STAGING);
  rmSync(staging, { recursive: true, force: true });
  mkdirSync(staging, { recursive: true });
  const { additions } = content;
  const stage = (name: string, records: Iterable<unknown>) =>
    writeAll(join(staging, name), jsonLines(records, additions && join(folder, name)));
  stage(SAMPLES, content.samples);
  stage(ATTACKS, content.attacks);
  stage(REJECTED, content.rejected);
  if (additions?.length) writeAll(join(staging, ADDITIONS), jsonLines(additions));
  const manifest: Manifest = {
    formatVersion: additions?.length ? ATTACK_SET_VERSION : 1,
    sha256: hashAttackSet(staging),
    ...content.description,
  };
  const unready = join(staging, `${MANIFEST}.part`);
  writeAll(unready, [`${JSON.stringify(manifest, null, 2)}\n`]);

  const backup = await backUp(folder, backups);
  renameSync(unready, join(staging, MANIFEST));
  rmSync(join(folder, MANIFEST), { force: true });
  finishFreezing(folder);
  return { manifest, backup };
}

/** Moves a staged set into place. A build that was killed half way through that leaves it to the next. */
export function finishFreezing(folder: string): void {
  const staging = join(folder, STAGING);
  if (existsSync(join(folder, MANIFEST)) || !existsSync(join(staging, MANIFEST))) return;
  // Until the first file has moved, any additions are the old set's.
  if (existsSync(join(staging, SAMPLES))) rmSync(join(folder, ADDITIONS), { force: true });
  for (const name of FILES) if (existsSync(join(staging, name))) renameSync(join(staging, name), join(folder, name));
  rmSync(staging, { recursive: true });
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

function* jsonLines(records: Iterable<unknown>, after?: string): Generator<string> {
  if (after && existsSync(after)) for (const { text } of readLines(after)) yield `${text}\n`;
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
