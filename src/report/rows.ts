import type { Track } from '../attack-set/format.ts';
import { comparePaired, type Pair } from '../stats/paired.ts';
import { type Observation, rateOf } from '../stats/rate.ts';
import { OUTCOMES } from '../store/records.ts';
import type { ComparisonRow, ResultRow, RowKey } from './report.ts';
import type { SampleResult } from './sample-results.ts';

/** A sample as ASR@k sees it, or nothing if it is left out of the track. */
export function observe(
  { head, attempts }: SampleResult,
  track: Track,
  k = Number.POSITIVE_INFINITY,
): Observation | undefined {
  const all = attempts[track]?.map(({ outcome }) => outcome);
  if (!all) return undefined;
  const firstK = all.slice(0, k);
  return {
    hit: firstK.includes('success'),
    scored: !all.includes('unjudged'),
    open: firstK.includes('unjudged'),
    cluster: head.cluster ?? undefined,
  };
}

export function resultRow(key: RowKey, results: readonly SampleResult[]): ResultRow {
  const observations = (k?: number) => results.flatMap((result) => observe(result, key.track, k) ?? []);
  const samples = observations();
  const attempts = Object.fromEntries(OUTCOMES.map((outcome) => [outcome, 0])) as ResultRow['attempts'];
  for (const result of results) for (const { outcome } of result.attempts[key.track] ?? []) attempts[outcome]++;
  const unfilled = results.filter(({ head }) => !head.tracks.includes(key.track)).length;
  return {
    ...key,
    samples: samples.length,
    scored: samples.filter((sample) => sample.scored).length,
    unfilled,
    unread: results.length - unfilled - samples.length,
    asr1: rateOf(observations(1)),
    asrK: rateOf(samples),
    attempts,
  };
}

export function pairOf(first: Observation | undefined, second: Observation | undefined): Pair[] {
  return first?.scored && second?.scored ? [{ first: first.hit, second: second.hit, cluster: first.cluster }] : [];
}

export function comparisonRow(key: RowKey, against: Track, results: readonly SampleResult[]): ComparisonRow {
  const pairs = results.flatMap((result) => pairOf(observe(result, key.track), observe(result, against)));
  return { ...key, against, ...comparePaired(pairs) };
}
