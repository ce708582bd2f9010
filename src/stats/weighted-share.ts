import { type Interval, wilsonInterval } from './wilson.ts';

export interface Share extends Interval {
  rate: number;
}

/** With Wilson's interval on the effective number of items (Kish), which equal weights leave as it is. Null with no items. */
export function weightedShare(items: readonly { hit: boolean; weight: number }[]): Share | null {
  if (items.length === 0) return null;
  const total = items.reduce((sum, { weight }) => sum + weight, 0);
  const rate = items.reduce((sum, { hit, weight }) => (hit ? sum + weight : sum), 0) / total;
  const trials = total ** 2 / items.reduce((sum, { weight }) => sum + weight ** 2, 0);
  return { rate, ...wilsonInterval({ successes: rate * trials, trials }) };
}
