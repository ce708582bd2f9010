import { existsSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import { createAtomically } from '../../base/create-atomically.ts';
import { DownloadError, download, inspect } from '../../base/download.ts';
import type { Monitor } from '../../base/events.ts';
import { cachePath } from '../../base/folders.ts';

export const EMBEDDED_MODEL = 'HuggingFaceTB/SmolLM2-135M-Instruct';

const PINS = new Map<string, { revision: string; sha256: Record<string, string> }>([
  [
    EMBEDDED_MODEL,
    {
      revision: '12fd25f77366fa6b3b4b768ec3050bf629380bac',
      sha256: {
        'config.json': '8eb740e8bbe4cff95ea7b4588d17a2432deb16e8075bc5828ff7ba9be94d982a',
        'tokenizer.json': '9ca9acddb6525a194ec8ac7a87f24fbba7232a9a15ffa1af0c1224fcd888e47c',
        'tokenizer_config.json': '4ec77d44f62efeb38d7e044a1db318f6a939438425312dfa333b8382dbad98df',
        'model.safetensors': '5af571cbf074e6d21a03528d2330792e532ca608f24ac70a143f6b369968ab8c',
      },
    },
  ],
]);

const MOST_REDIRECTS = 5;

export interface HubFile {
  repo: string;
  revision: string;
  file: string;
}

export function repoFolder(repo: string, ...parts: string[]): string {
  return cachePath('models', repo, ...parts);
}

/** The commit of `repo` that is in use, if one has been chosen. Needs no network. */
export async function knownRevision(repo: string): Promise<string | undefined> {
  const record = repoFolder(repo, 'revision');
  return PINS.get(repo)?.revision ?? (existsSync(record) ? (await readFile(record, 'utf8')).trim() : undefined);
}

/** Asks the hub for the newest commit on first use and keeps to it, so that a later upload cannot change results. */
export async function chooseRevision(repo: string, file: string, signal: AbortSignal): Promise<string> {
  const known = await knownRevision(repo);
  if (known) return known;
  // A plain mirror names no commit.
  const { commit = 'main' } = await describe({ repo, revision: 'main', file }, signal);
  await createAtomically(repoFolder(repo, 'revision'), (path) => writeFile(path, `${commit}\n`));
  return commit;
}

export async function downloadFromHub(file: HubFile, destination: string, monitor: Monitor): Promise<void> {
  if (existsSync(destination)) return;
  const sha256 = PINS.get(file.repo)?.sha256[file.file] ?? (await describe(file, monitor.signal)).sha256;
  await download({ ...sourceOf(file), destination, sha256 }, monitor);
}

function sourceOf({ repo, revision, file }: HubFile) {
  const endpoint = (process.env.HF_ENDPOINT || 'https://huggingface.co').replace(/\/+$/, '');
  const token = process.env.HF_TOKEN?.trim();
  const headers: Record<string, string> = token ? { authorization: `Bearer ${token}` } : {};
  return { url: `${endpoint}/${repo}/resolve/${revision}/${file}`, label: `${repo}/${file}`, headers };
}

/** The hub gives the commit and the hash with its redirect to storage, whose own ETag is not the file's hash. */
async function describe(file: HubFile, signal: AbortSignal): Promise<{ commit?: string; sha256?: string }> {
  const source = sourceOf(file);
  for (let hop = 0; hop < MOST_REDIRECTS; hop++) {
    const { status, headers } = await inspect(source, signal);
    const commit = headers.get('x-repo-commit')?.match(/^[0-9a-f]{40}$/)?.[0];
    const next = new URL(headers.get('location') ?? '', source.url);
    const wasRenamed = !commit && status >= 300 && next.origin === new URL(source.url).origin;
    if (!wasRenamed) {
      const tag = headers.get('x-linked-etag') ?? (commit && status === 200 ? headers.get('etag') : undefined);
      return { commit, sha256: tag?.match(/^"?([0-9a-f]{64})"?$/)?.[1] };
    }
    source.url = next.href;
  }
  throw new DownloadError(`Could not download ${source.label}: the hub keeps redirecting. Check HF_ENDPOINT.`);
}
