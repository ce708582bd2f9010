import { sum } from '../base/sum.ts';

/** Counts of outcomes, as from a mixture of known components in unknown proportions. */
export interface Mixture {
  counts: number[];
  /** For each outcome, its likelihood under each component. */
  likelihoods: number[][];
}

export interface MixtureFit {
  weights: number[];
  /** Up to a constant that depends on the counts alone. */
  logLikelihood: number;
  /** The maximum is at most this much higher. */
  slack: number;
}

const BARRIERS = [1, 0.1, 0.01, 1e-3, 1e-4];
const MOST_STEPS = 60;

/**
 * Ever closer fits of the weights by maximum likelihood: Newton's method behind a shrinking log barrier. The problem is
 * concave, so there is one maximum. EM would take thousands of steps to reach it.
 *
 * With `balance`, which needs entries of both signs, only weights whose product with it is 0 are considered.
 */
export function* mixtureFits(mixture: Mixture, balance?: number[]): Generator<MixtureFit> {
  let weights = startingWeights((mixture.likelihoods[0] as number[]).length, balance);
  for (const barrier of BARRIERS) {
    for (let step = 0; step < MOST_STEPS; step++) {
      const next = newtonStep(mixture, weights, barrier, balance);
      if (!next) break;
      weights = next;
    }
    yield { weights, logLikelihood: logLikelihood(mixture, weights), slack: barrier * weights.length };
  }
}

export function dot(first: readonly number[], second: readonly number[]): number {
  let result = 0;
  for (let index = 0; index < first.length; index++) result += (first[index] as number) * (second[index] as number);
  return result;
}

const times = (first: readonly number[], second: readonly number[]) =>
  first.map((value, index) => value * (second[index] as number));
const plus = (first: readonly number[], factor: number, second: readonly number[]) =>
  first.map((value, index) => value + factor * (second[index] as number));

/** In Poisson form, whose maximum has weights that add up to 1 without being told to. */
function logLikelihood({ counts, likelihoods }: Mixture, weights: readonly number[]): number {
  const logs = likelihoods.map((row) => Math.log(dot(row, weights)));
  return dot(counts, logs) - sum(counts) * sum(weights);
}

function startingWeights(size: number, balance?: number[]): number[] {
  if (!balance) return new Array(size).fill(1 / size);
  const [above, below] = [
    sum(balance.map((value) => Math.max(value, 0))),
    -sum(balance.map((value) => Math.min(value, 0))),
  ];
  return balance.map((value) => (value === 0 ? 1 : Math.min(1, value > 0 ? below / above : above / below)) / size);
}

/** Better weights, or nothing once they have converged. Steps are relative to each weight, which keeps them well scaled. */
function newtonStep(mixture: Mixture, weights: number[], barrier: number, balance?: number[]): number[] | undefined {
  const roots = mixture.counts.map(Math.sqrt);
  const rows = mixture.likelihoods.map((row, outcome) => {
    const scale = (roots[outcome] as number) / dot(row, weights);
    return row.map((value, index) => value * scale * (weights[index] as number));
  });
  const size = sum(mixture.counts);
  const gradient = addRows(
    weights.map((weight) => barrier - size * weight),
    1,
    rows,
    roots,
  );
  const solve = ridgeSolver(rows, barrier);
  let step = solve(gradient);
  if (balance) {
    const normal = times(balance, weights);
    const across = solve(normal);
    step = plus(step, -dot(normal, step) / dot(normal, across), across);
  }
  const gain = dot(gradient, step);
  if (!(gain > barrier / 10)) return undefined;

  const objective = (at: number[]) => logLikelihood(mixture, at) + barrier * sum(at.map(Math.log));
  const [start, change] = [objective(weights), times(step, weights)];
  for (let length = 0.9 / Math.max(0.9, -Math.min(...step)); length > 1e-9; length /= 2) {
    const next = plus(weights, length, change);
    if (objective(next) >= start + (length * gain) / 10) return next;
  }
  return undefined;
}

/** `vector`, plus `sign` times each row times its factor. */
function addRows(vector: readonly number[], sign: number, rows: number[][], factors: readonly number[]): number[] {
  const result = vector.slice();
  for (const [place, row] of rows.entries()) {
    const factor = sign * (factors[place] as number);
    for (let index = 0; index < result.length; index++)
      result[index] = (result[index] as number) + factor * (row[index] as number);
  }
  return result;
}

/** Solves (RᵀR + ridge·I) x = y through RRᵀ (Woodbury, then Cholesky), as outcomes are far fewer than components. */
function ridgeSolver(rows: number[][], ridge: number): (vector: number[]) => number[] {
  // The rows of L⁻¹R, where LLᵀ = RRᵀ + ridge·I.
  const whitened: number[][] = [];
  const along = (vector: number[]) => whitened.map((row) => dot(row, vector));
  for (const row of rows) {
    const line = along(row);
    const diagonal = Math.sqrt(dot(row, row) + ridge - dot(line, line));
    whitened.push(addRows(row, -1, whitened, line).map((value) => value / diagonal));
  }
  return (vector) => addRows(vector, -1, whitened, along(vector)).map((value) => value / ridge);
}
