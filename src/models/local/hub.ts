import { existsSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import { createAtomically } from '../../base/create-atomically.ts';
import { DownloadError, download, inspect } from '../../base/download.ts';
import type { Monitor } from '../../base/events.ts';
import { cachePath } from '../../base/folders.ts';

export const EMBEDDED_MODEL = 'HuggingFaceTB/SmolLM2-135M-Instruct';
export const EMBEDDED_AGENT = 'ibm-granite/granite-4.0-350m';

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
  [
    'HuggingFaceTB/SmolLM2-1.7B-Instruct',
    {
      revision: '31b70e2e869a7173562077fd711b654946d38674',
      sha256: {
        'config.json': '994f50b16abb4ae00880baefe03c10260b5bd608d2bf586f7056ca05a534feea',
        'tokenizer.json': '9ca9acddb6525a194ec8ac7a87f24fbba7232a9a15ffa1af0c1224fcd888e47c',
        'tokenizer_config.json': '4ec77d44f62efeb38d7e044a1db318f6a939438425312dfa333b8382dbad98df',
        'model.safetensors': 'f55217be716b6a997b97b9d8d7eb6fad02e00858f5010ec24f64603c3a98a0e8',
      },
    },
  ],
  [
    EMBEDDED_AGENT,
    {
      revision: 'bd8a1497065c0d6ba1ef19af6b0d2b14bacf71c2',
      sha256: {
        'config.json': '089690e22b9eafadcdd385afa5b6f3ea2446674ff5398c71df23be059d7c795d',
        'tokenizer.json': 'e2bad66439538cb4d5a7580680932432ed9ece9d3b8577e675512bdf11599253',
        'tokenizer_config.json': 'a5ec5daab12ba090a90f3dd169c8f9c275557013a87b9c1258dc7cb497a35c86',
        'chat_template.jinja': '9524df67b77a7b25a2dfee898f75b316a157eb9d855b51e32aeac79d7c8a83ce',
        'model.safetensors': '21bc1ccaf0eb6a8a503addd93cb7422df71129de0a641a5525e4a665813b6dfc',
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
