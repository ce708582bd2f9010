import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, readdir, rename, rm, stat } from 'node:fs/promises';
import { hostname } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { codeOf, InputError, messageOf } from './errors.ts';
import { keyOf } from './hash.ts';

const ABANDONED_AFTER = 24 * 60 * 60 * 1000;
const HOST = keyOf(hostname()).slice(0, 8);

/** Has `write` make a file or folder under a private name, then moves it into place. Safe to kill and to race. */
export async function createAtomically(destination: string, write: (temporary: string) => Promise<void>) {
  const temporary = privateName(destination);
  try {
    await mkdir(dirname(destination), { recursive: true });
    await removeAbandoned(destination);
    await write(temporary);
    await rename(temporary, destination).catch((error) => {
      if (!existsSync(destination)) throw error;
    });
  } catch (error) {
    if (!isDiskError(error)) throw error;
    const fix = 'Check the free space and the permissions there.';
    throw new InputError(`Could not write ${destination}: ${messageOf(error)}. ${fix}`, { cause: error });
  } finally {
    await remove(temporary);
  }
}

export function privateName(destination: string): string {
  return `${destination}.${HOST}-${process.pid}-${randomBytes(4).toString('hex')}.partial`;
}

export function isDiskError(error: unknown): boolean {
  return /^E(ACCES|PERM|ROFS|NOSPC|DQUOT|NOTDIR|EXIST|IO)$/.test(codeOf(error) ?? '');
}

/** Removes what killed writers of `destination` left under their private names. */
export async function removeAbandoned(destination: string): Promise<void> {
  for (const name of await readdir(dirname(destination))) {
    const [, target, owner, pid] = /^(.+)\.(\w{8})-(\d+)-\w{8}\.partial$/.exec(name) ?? [];
    if (target !== basename(destination)) continue;
    const path = join(dirname(destination), name);
    const { mtimeMs } = await stat(path).catch(() => ({ mtimeMs: 0 }));
    // A process id means nothing on another host that shares the folder, so there only age can tell.
    if ((owner === HOST && !isRunning(Number(pid))) || Date.now() - mtimeMs > ABANDONED_AFTER) await remove(path);
  }
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === 'EPERM';
  }
}

/** A leftover that cannot be removed must not fail the work or hide its error. */
function remove(path: string): Promise<void> {
  return rm(path, { recursive: true, force: true }).catch(() => {});
}
