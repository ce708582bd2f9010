import { expect, it } from 'vitest';
import { furtherFalls } from './further-falls.ts';

/** `counts[s]` samples had s successes. */
const tallies = (counts) =>
  counts.flatMap((count, successes) => new Array(count).fill({ successes, failures: counts.length - 1 - successes }));

// From SciPy's SLSQP and brentq, on a finer grid of chances.
it.each([
  { counts: [200, 40, 22, 15, 12, 11], further: 1, rate: 0.0327, low: 0.0204, high: 0.0491 },
  { counts: [200, 40, 22, 15, 12, 11], further: 6, rate: 0.1394, low: 0.0604, high: 0.2493 },
])('agrees with another optimiser on $further more', ({ counts, further, ...expected }) => {
  const found = furtherFalls(tallies(counts), counts.length - 1, further);
  for (const [name, value] of Object.entries(expected)) expect(Math.abs(found[name] - value)).toBeLessThan(0.001);
});

it('stays wide where no number of samples could settle the share', () => {
  const { low, high } = furtherFalls(tallies([6000, 2500, 1000]), 2, 3);
  expect(high - low).toBeGreaterThan(0.2);
});

it('bounds the share when nothing fell', () => {
  expect(furtherFalls(tallies([300, 0, 0]), 2, 3)).toEqual({ rate: 0, low: 0, high: 0.0167 });
});

it('expects few falls when samples either always fall or never do', () => {
  const { rate, low, high } = furtherFalls(tallies([200, 0, 0, 0, 100]), 4, 4);
  expect([rate, low]).toEqual([0, 0]);
  expect(high).toBeLessThan(0.02);
});
