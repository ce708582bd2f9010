import { existsSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { InputError, messageOf } from './errors.ts';

/** The default export of a JavaScript or TypeScript file that the config names. */
export async function importDefault(path: string): Promise<unknown> {
  if (!existsSync(path))
    throw new InputError(`${path}: there is no such module. Check the path, which is relative to the config.`);
  let exported: { default?: unknown };
  try {
    exported = /\.[cm]?ts$/i.test(path) ? await importTypeScript(path) : await import(pathToFileURL(path).href);
  } catch (error) {
    throw new InputError(`${path}: this module does not load (${messageOf(error)}). Mend it.`);
  }
  if (exported.default === undefined) throw new InputError(`${path}: it has no default export. Add one.`);
  return exported.default;
}

/** Node 20 reads no TypeScript by itself. */
async function importTypeScript(path: string): Promise<{ default?: unknown }> {
  const { createJiti } = await import('jiti');
  return createJiti(import.meta.url, { fsCache: false, interopDefault: false }).import(path);
}
