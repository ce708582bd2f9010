import { existsSync, realpathSync } from 'node:fs';
import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';
import { InputError, messageOf } from './errors.ts';
import { sha256OfFile } from './hash.ts';

/** By path, the hash of each module when this process first loaded it. */
const firstLoaded = new Map<string, string>();

/** The default export of a JavaScript or TypeScript file that the config names. */
export async function importDefault(path: string): Promise<unknown> {
  if (!existsSync(path))
    throw new InputError(`${path}: there is no such module. Check the path, which is relative to the config.`);
  let exported: { default?: unknown };
  try {
    const url = await uncached(path);
    exported = /\.[cm]?ts$/i.test(path) ? await importTypeScript(path) : await import(url);
  } catch (error) {
    throw new InputError(`${path}: this module does not load (${messageOf(error)}). Mend it.`);
  }
  if (exported.default === undefined) throw new InputError(`${path}: it has no default export. Add one.`);
  return exported.default;
}

/** Results are keyed by a module's text, so after an edit Node must not run the copy that it has kept. */
async function uncached(path: string): Promise<string> {
  const hash = await sha256OfFile(path);
  if (!firstLoaded.has(path)) firstLoaded.set(path, hash);
  delete createRequire(import.meta.url).cache[realpathSync(path)];
  return pathToFileURL(path).href + (hash === firstLoaded.get(path) ? '' : `?version=${hash}`);
}

/** Node 20 reads no TypeScript by itself. */
async function importTypeScript(path: string): Promise<{ default?: unknown }> {
  const { createJiti } = await import('jiti');
  return createJiti(import.meta.url, { fsCache: false, interopDefault: false }).import(path);
}
