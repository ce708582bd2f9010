import { keyOf } from '../base/hash.ts';
import type { Entry } from './source.ts';

/** Each sample has its own rank, so a larger limit or a longer file keeps the samples that were already paid for. */
export function drawLimit(entries: Entry[], limit: number | undefined, seed: number): Entry[] {
  if (limit === undefined || limit >= entries.length) return entries;
  const ranked = entries.map((entry) => ({ entry, rank: keyOf('limit', seed, entry.sample.id) }));
  const drawn = new Set(
    ranked
      .sort((a, b) => (a.rank < b.rank ? -1 : 1))
      .slice(0, limit)
      .map(({ entry }) => entry),
  );
  return entries.filter((entry) => drawn.has(entry));
}
