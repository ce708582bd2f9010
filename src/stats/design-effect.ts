import { sum } from '../base/sum.ts';
import { clustersOf } from './clusters.ts';

/**
 * How many clustered items are worth one independent item in estimating the mean of a value that is -1, 0 or 1:
 * the cluster-robust variance over the variance under independence (Kish's design effect).
 *
 * The bare ratio is 0/0 when all values are equal, and runs low when successes are rare. So, departing from Kish, both
 * sums of squares gain one unit of variation from clusters whose members always agree. Data soon outweigh it.
 */
export function designEffect<T extends { cluster?: string }>(items: readonly T[], value: (item: T) => number): number {
  const clusters = clustersOf(items, value);
  const largest = clusters.reduce((most, { size }) => Math.max(most, size), 1);
  // One cluster says nothing of the variation between clusters, so it counts as one item.
  if (largest === 1 || clusters.length === 1) return largest;

  const mean = sum(clusters.map(({ total }) => total)) / items.length;
  const clustered = correctedSquares(clusters.map(({ size, total }) => total - size * mean));
  const independent = correctedSquares(items.map((item) => value(item) - mean));
  const fullAgreement = sum(clusters.map(({ size }) => size ** 2)) / items.length;
  const effect = (clustered + fullAgreement) / (independent + 1);
  // No correlation can raise the variance by more than the largest cluster's size (Cauchy-Schwarz).
  return Math.min(largest, Math.max(1, effect));
}

/** Bessel's correction makes up for residuals being taken from their own mean. */
function correctedSquares(residuals: readonly number[]): number {
  return (sum(residuals.map((residual) => residual ** 2)) * residuals.length) / (residuals.length - 1);
}
