import { rateOf } from '../stats/rate.ts';
import type { FlipRow, RowKey } from './report.ts';
import type { SampleResult } from './sample-results.ts';

/** How often repeating an attempt changed its outcome, among attempts that were judged every time. */
export function flipRow(key: RowKey, results: readonly SampleResult[]): FlipRow {
  const observations = results.flatMap(({ head, attempts }) =>
    (attempts[key.track] ?? []).flatMap(({ outcome, repeated = [] }) => {
      const all = new Set([outcome, ...repeated]);
      if (all.has('unjudged') || all.has('skipped')) return [];
      // A sample's attempts share its clean run, so they flip together.
      return { hit: all.size > 1, scored: true, cluster: head.cluster ?? head.id };
    }),
  );
  const { successes, rate, low, high } = rateOf(observations);
  return { ...key, attempts: observations.length, flipped: successes, rate, low, high };
}
