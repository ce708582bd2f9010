import { existsSync, statSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { isAbsolute, join } from 'node:path';
import { DownloadError } from '../../base/download.ts';
import { InputError } from '../../base/errors.ts';
import type { Monitor } from '../../base/events.ts';
import { CannotRepack } from './cannot-repack.ts';
import { chooseRevision, downloadFromHub, knownRevision, repoFolder } from './hub.ts';
import { repack } from './repack.ts';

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

const repackedName = (bits?: 8) => (bits ? 'repacked-q8_0.gguf' : 'repacked.gguf');

/** The path of the model's GGUF file if it is on this machine already. */
export async function cachedGguf(id: string, bits?: 8): Promise<string | undefined> {
  const source = parseModelId(id);
  if (source.kind === 'file')
    return existsSync(source.path) && statSync(source.path).isFile() ? source.path : undefined;
  const revision = await knownRevision(source.repo);
  const path =
    revision && repoFolder(source.repo, revision, source.kind === 'hub-gguf' ? source.file : repackedName(bits));
  return path && existsSync(path) ? path : undefined;
}

/** The path of the model's GGUF file, downloaded and repacked if need be. Uses no network once it is cached. */
export async function ensureGguf(id: string, monitor: Monitor, bits?: 8): Promise<string> {
  const cached = await cachedGguf(id, bits);
  if (cached) return cached;
  const source = parseModelId(id);
  if (source.kind === 'file') throw new InputError(`There is no file ${source.path}. Check the path after "local/".`);
  try {
    return await (source.kind === 'hub-gguf' ? fetchGguf(source, monitor) : fetchAndRepack(source.repo, monitor, bits));
  } catch (error) {
    // Another process may have finished first and cleared the files that this one was reading.
    const finished = await cachedGguf(id, bits);
    if (finished) return finished;
    throw withFix(error, source);
  }
}

async function fetchGguf({ repo, file }: { repo: string; file: string }, monitor: Monitor): Promise<string> {
  if (/-\d{5}-of-\d{5}\.gguf$/.test(file))
    throw new InputError(`${repo}/${file} is one part of several. Download them all and give the first one's path.`);
  const revision = await chooseRevision(repo, file, monitor.signal);
  const destination = repoFolder(repo, revision, file);
  await downloadFromHub({ repo, revision, file }, destination, monitor);
  return destination;
}

async function fetchAndRepack(repo: string, monitor: Monitor, bits?: 8): Promise<string> {
  const revision = await chooseRevision(repo, 'config.json', monitor.signal);
  const destination = repoFolder(repo, revision, repackedName(bits));
  const downloads = repoFolder(repo, revision, '.checkpoint');
  await repack(
    async (file) => {
      try {
        await downloadFromHub({ repo, revision, file }, join(downloads, file), monitor);
        return join(downloads, file);
      } catch (error) {
        if (file !== 'config.json' && error instanceof DownloadError && error.status === 404) return undefined;
        throw error;
      }
    },
    destination,
    bits,
  );
  // They only waste space now, and Windows will not remove what another process has open.
  await rm(downloads, { recursive: true, force: true }).catch(() => {});
  return destination;
}

function withFix(error: unknown, source: Exclude<ModelSource, { kind: 'file' }>): unknown {
  const useGguf = 'Use a GGUF file instead: local/owner/repo/file.gguf, or local/ and then its absolute path.';
  if (error instanceof CannotRepack)
    return new InputError(
      `Cannot run ${source.repo}: ${error.message}. Safetensors work only for Llama and dense Granite 4 chat models with ` +
        `SmolLM's or Granite's kind of tokenizer. ${useGguf}`,
    );
  if (!(error instanceof DownloadError)) return error;
  const { status, message } = error;
  if (status === 401 || status === 403)
    return new DownloadError(`${message} A private or gated model needs HF_TOKEN.`, { status });
  if (status === 404 && source.kind === 'hub-safetensors')
    return new DownloadError(`${message} For a repository of GGUF files, add the file's name.`, { status });
  return error;
}
