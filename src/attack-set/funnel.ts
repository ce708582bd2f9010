import type { Funnel, Manifest } from './format.ts';
import type { Track } from './tracks.ts';

/** What the funnel reads of a sample, built or packed. */
interface Counted {
  sample: { unfilled?: Partial<Record<Track, { cause: string }>> };
  attacks: readonly { track: Track }[];
  rejected: readonly { track: Track; check: string }[];
}

export function funnelsOf(built: Iterable<Counted> & { length: number }, tracks: readonly Track[]): Manifest['funnel'] {
  const counts = tracks.map((track) => ({ track, causes: [] as string[], checks: [] as string[], kept: 0 }));
  for (const { sample, attacks, rejected } of built) {
    for (const count of counts) {
      const isOnTrack = ({ track }: { track: Track }) => track === count.track;
      const cause = sample.unfilled?.[count.track]?.cause;
      if (cause !== undefined) count.causes.push(cause);
      count.checks.push(...rejected.filter(isOnTrack).map(({ check }) => check));
      count.kept += attacks.filter(isOnTrack).length;
    }
  }
  const funnels = counts.map(({ track, causes, checks, kept }): [Track, Funnel] => {
    const unfilled = tally(causes);
    const funnel = {
      samples: built.length,
      filled: built.length - causes.length,
      unfilled,
      generated: kept + checks.length,
      rejected: tally(checks),
      kept,
      refusals: unfilled.refused ?? 0,
    };
    return [track, funnel];
  });
  return Object.fromEntries(funnels);
}

export function tallyText(counts: Record<string, number>): string {
  return Object.entries(counts)
    .map(([name, count]) => `${count} ${name}`)
    .join(', ');
}

export function tally(names: readonly string[]): Record<string, number> {
  const counts: Record<string, number> = {};
  for (const name of names.toSorted()) counts[name] = (counts[name] ?? 0) + 1;
  return counts;
}
