import {
  accessSync,
  chmodSync,
  closeSync,
  constants,
  copyFileSync,
  existsSync,
  mkdirSync,
  openSync,
  readdirSync,
  readSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { codeOf, InputError } from '../base/errors.ts';

export const DATABASE_FILE = 'store.sqlite';
export const LOCK_FILE = 'lock';
const LOG_FILE = `${DATABASE_FILE}-wal`;
const LOG_HEADER_BYTES = 32;
export const SHARD_FOLDER = /^shard-\d+-of-\d+$/;
const COPY_TRIES = 5;

export function createStoreFolder(folder: string): void {
  if (existsSync(folder)) return;
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, '.gitignore'), '*\n');
}

/** What to tell a command that would write to this store. Undefined if it can. */
export function readOnlyRefusal(folder: string): InputError | undefined {
  for (const name of ['', DATABASE_FILE, LOG_FILE, `${DATABASE_FILE}-shm`, LOCK_FILE]) {
    try {
      accessSync(join(folder, name), constants.W_OK);
    } catch (error) {
      if (!/^(EACCES|EPERM|EROFS)$/.test(codeOf(error) ?? '')) continue;
      const why =
        codeOf(error) === 'EROFS' ? 'its file system is read-only' : `you may not write to ${name || 'the folder'}`;
      return new InputError(
        `${folder}: this needs to write to the store, and ${why}. Mend its permissions, or copy it and set store to the copy.`,
      );
    }
  }
}

/**
 * Copies a store as of one moment, with no lock. Its owner may be at work: a log that grows meanwhile does no harm,
 * but one that is folded into the database or begun anew does.
 */
export function copyStore(folder: string, copy: string): void {
  const state = () => `${statSync(join(folder, DATABASE_FILE), { bigint: true }).mtimeNs} ${logHeader(folder)}`;
  if (!readdirSync(folder).includes(DATABASE_FILE)) return;
  for (let tries = 0; tries < COPY_TRIES; tries++) {
    const before = state();
    for (const name of [DATABASE_FILE, LOG_FILE]) {
      rmSync(join(copy, name), { force: true });
      if (!existsSync(join(folder, name))) continue;
      copyFileSync(join(folder, name), join(copy, name), constants.COPYFILE_FICLONE);
      chmodSync(join(copy, name), 0o600);
    }
    if (state() === before) return;
  }
  throw new InputError(
    `${folder}: it is read-only here, and changes too fast to be copied. Try again when its run has ended.`,
  );
}

function logHeader(folder: string): string {
  if (!existsSync(join(folder, LOG_FILE))) return '';
  const [header, file] = [Buffer.alloc(LOG_HEADER_BYTES), openSync(join(folder, LOG_FILE), 'r')];
  try {
    readSync(file, header);
    return header.toString('hex');
  } finally {
    closeSync(file);
  }
}

export function shardsIn(store: string): string[] {
  const names = existsSync(store) ? readdirSync(store).filter((name) => SHARD_FOLDER.test(name)) : [];
  return names.sort().map((name) => join(store, name));
}
