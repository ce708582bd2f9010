import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { readLines } from '../base/text-file.ts';

export const MANIFEST = 'manifest.json';
export const SAMPLES = 'samples.jsonl';
export const ATTACKS = 'attacks.jsonl';
export const ADDITIONS = 'additions.jsonl';
export const REJECTED = 'rejected.jsonl';
/** Where a build puts a set together. */
export const STAGING = '.freezing';
/** No frozen set has these names, so a release that knows no packed sets neither reads nor replaces them. */
export const PACKED = {
  header: 'packed.json',
  samples: 'packed-samples.jsonl',
  attacks: 'packed-attacks.jsonl',
  rejected: 'packed-rejected.jsonl',
} as const;

/**
 * SHA-256 of the samples' lines, a blank line, then the attacks' lines, and likewise of any additions. Line ends are read
 * as LF, as Git may change them.
 */
export function hashAttackSet(folder: string): string {
  const names = existsSync(join(folder, ADDITIONS)) ? [SAMPLES, ATTACKS, ADDITIONS] : [SAMPLES, ATTACKS];
  return hashLines(names.map((name) => textsOf(join(folder, name))));
}

export function hashLines(files: readonly Iterable<string>[]): string {
  const digest = createHash('sha256');
  for (const [index, lines] of files.entries()) {
    if (index > 0) digest.update('\n');
    for (const line of lines) digest.update(`${line}\n`);
  }
  return digest.digest('hex');
}

export function* textsOf(path: string): Generator<string> {
  for (const { text } of readLines(path)) yield text;
}
