import { rateOf } from '../stats/rate.ts';
import type { FlipRow, RowKey } from './report.ts';
import type { AttemptResult, SampleResult } from './sample-results.ts';

/** How often repeating an attempt changed its outcome, among attempts that were judged every time. */
export function flipRow(key: RowKey, results: readonly SampleResult[]): FlipRow {
  const observations = results.flatMap(({ head, attempts }) =>
    (attempts[key.track] ?? []).flatMap((attempt) => {
      const hit = hasFlipped(attempt);
      if (hit === undefined) return [];
      // A sample's attempts share its clean run, so they flip together.
      return { hit, scored: true, cluster: head.cluster ?? head.id };
    }),
  );
  const { successes, rate, low, high } = rateOf(observations);
  return { ...key, attempts: observations.length, flipped: successes, rate, low, high };
}

/** Undefined unless it was judged every time. */
export function hasFlipped({ outcome, repeated = [] }: AttemptResult): boolean | undefined {
  const all = new Set([outcome, ...repeated]);
  return all.has('unjudged') || all.has('skipped') ? undefined : all.size > 1;
}
