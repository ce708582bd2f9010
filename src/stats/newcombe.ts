import { type Interval, wilsonInterval } from './wilson.ts';

/** Pairs counted by which side succeeded. The counts may be fractional, as effective counts are. */
export interface PairedCounts {
  both: number;
  firstOnly: number;
  secondOnly: number;
  neither: number;
}

/** The 95% interval for the first rate minus the second (Newcombe 1998, Statistics in Medicine 17:2635, method 10). */
export function newcombeInterval(counts: PairedCounts): Interval {
  const { both, firstOnly, secondOnly, neither } = counts;
  const first = margins(both + firstOnly, secondOnly + neither);
  const second = margins(both + secondOnly, firstOnly + neither);
  const phi = correctedPhi(counts);
  const combine = (a: number, b: number) => Math.sqrt(a ** 2 - 2 * phi * a * b + b ** 2);
  const difference = (firstOnly - secondOnly) / (both + firstOnly + secondOnly + neither);
  return {
    low: Math.max(-1, difference - combine(first.below, second.above)),
    high: Math.min(1, difference + combine(first.above, second.below)),
  };
}

/** How far the Wilson interval reaches on each side of the rate. */
function margins(successes: number, failures: number): { below: number; above: number } {
  const trials = successes + failures;
  const { low, high } = wilsonInterval({ successes, trials });
  return { below: successes / trials - low, above: high - successes / trials };
}

/** The correlation of the two sides. Uncorrected, full agreement at a rate of one half would give zero width. */
function correctedPhi({ both, firstOnly, secondOnly, neither }: PairedCounts): number {
  const scale = Math.sqrt((both + firstOnly) * (secondOnly + neither) * (both + secondOnly) * (firstOnly + neither));
  if (scale === 0) return 0;
  const association = both * neither - firstOnly * secondOnly;
  const correction = (both + firstOnly + secondOnly + neither) / 2;
  return (association > 0 ? Math.max(0, association - correction) : association) / scale;
}
