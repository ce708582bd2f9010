import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

/** A file that ships in the package, such as a prompt or the bundled samples. */
export function packagePath(...parts: string[]): string {
  return join(import.meta.dirname, '..', '..', ...parts);
}

/** A place for downloads and runtimes, shared by all of a user's projects. */
export function cachePath(...parts: string[]): string {
  const { NTBENCH_CACHE_DIR, XDG_CACHE_HOME, LOCALAPPDATA } = process.env;
  if (NTBENCH_CACHE_DIR) return resolve(NTBENCH_CACHE_DIR, ...parts);
  const base = XDG_CACHE_HOME || (process.platform === 'win32' && LOCALAPPDATA) || join(homedir(), '.cache');
  return join(base, 'ntbench', ...parts);
}
