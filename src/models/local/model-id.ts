import { isAbsolute } from 'node:path';
import { InputError } from '../../base/errors.ts';

export type ModelSource =
  | { kind: 'file'; path: string }
  | { kind: 'hub-gguf'; repo: string; file: string }
  | { kind: 'hub-safetensors'; repo: string };

/** Reads what follows `local/` in a model's name. */
export function parseModelId(id: string): ModelSource {
  const isGguf = /\.gguf$/i.test(id);
  if (isAbsolute(id) && isGguf) return { kind: 'file', path: id };
  const parts = id.split('/');
  // The parts become folders in the cache and pieces of a URL.
  if (parts.every((part) => /^\w[\w.+-]*$/.test(part))) {
    const repo = parts.slice(0, 2).join('/');
    if (isGguf && parts.length > 2) return { kind: 'hub-gguf', repo, file: parts.slice(2).join('/') };
    if (!isGguf && parts.length === 2) return { kind: 'hub-safetensors', repo };
  }
  throw new InputError(
    `"local/${id}" does not name a model. Write local/owner/repo or local/owner/repo/file.gguf for one on the ` +
      'Hugging Face hub, or local/ and then the absolute path of a .gguf file.',
  );
}
