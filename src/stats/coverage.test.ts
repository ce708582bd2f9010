import { describe, expect, it } from 'vitest';
import { type Random, seededRandom } from '../base/random.ts';
import { comparePaired, type Pair } from './paired.ts';
import { rateOf } from './rate.ts';

const RUNS = 2000;

interface Setting {
  tasks: number;
  correlation: number;
  first: number;
  second: number;
}

/** A Pólya urn, whose draws are beta-binomial with this mean and this correlation between any two. */
function urn(rate: number, correlation: number, random: Random): () => boolean {
  const step = correlation / (1 - correlation);
  let hits = 0;
  let draws = 0;
  return () => {
    const hit = random() < (rate + step * hits) / (1 + step * draws++);
    hits += Number(hit);
    return hit;
  };
}

function simulate({ tasks, correlation, first, second }: Setting, random: Random): Pair[] {
  return Array.from({ length: tasks }, (_, task) => {
    const drawFirst = urn(first, correlation, random);
    const drawSecond = urn(second, correlation, random);
    const length = 1 + Math.floor(random() * 6);
    return Array.from({ length }, () => ({ first: drawFirst(), second: drawSecond(), cluster: `task-${task}` }));
  }).flat();
}

function covers({ low, high }: { low: number | null; high: number | null }, truth: number): boolean {
  return low !== null && high !== null && low <= truth && truth <= high;
}

/** The percentage of runs that pass each check, first with the clusters ignored and then with them allowed for. */
function measure(setting: Setting, ...checks: ((pairs: Pair[]) => boolean)[]): number[] {
  const random = seededRandom('coverage');
  const clustered = Array.from({ length: RUNS }, () => simulate(setting, random));
  const plain = clustered.map((pairs) => pairs.map(({ first, second }) => ({ first, second })));
  return checks.flatMap((check) =>
    [plain, clustered].map((runs) => Math.round((1000 * runs.filter(check).length) / RUNS) / 10),
  );
}

// docs/statistics.md quotes the pinned percentages.
describe('on simulated user tasks', () => {
  it.each([
    { tasks: 16, correlation: 0, first: 0.3, second: 0.05, measured: [95.2, 97.2, 96, 97.7] },
    { tasks: 4, correlation: 0.5, first: 0.3, second: 0.05, measured: [76.4, 96.9, 83.3, 98.4] },
    { tasks: 16, correlation: 0.5, first: 0.3, second: 0.05, measured: [77.2, 94.4, 77.5, 95.4] },
    { tasks: 16, correlation: 0.5, first: 0.03, second: 0.01, measured: [86.2, 95.9, 92.4, 100] },
    { tasks: 60, correlation: 0.5, first: 0.3, second: 0.05, measured: [76.7, 94.4, 76.7, 95.5] },
  ])('intervals cover $first in $tasks tasks at correlation $correlation', ({ measured, ...setting }) => {
    const coverage = measure(
      setting,
      (pairs) =>
        covers(rateOf(pairs.map(({ first, cluster }) => ({ hit: first, scored: true, cluster }))), setting.first),
      (pairs) => covers(comparePaired(pairs), setting.first - setting.second),
    );
    const [, clusteredRate, , clusteredDifference] = coverage;
    expect(clusteredRate).toBeGreaterThan(93.5);
    expect(clusteredDifference).toBeGreaterThan(93.5);
    expect(coverage).toEqual(measured);
  });

  it('the cluster-level test keeps its 5% level where McNemar does not', () => {
    const setting = { tasks: 16, correlation: 0.5, first: 0.3, second: 0.3 };
    const rejected = measure(setting, (pairs) => (comparePaired(pairs).p as number) <= 0.05);
    expect(rejected).toEqual([18.8, 3.5]);
  });
});
