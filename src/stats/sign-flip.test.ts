import fc from 'fast-check';
import { expect, it } from 'vitest';
import { signFlipTest } from './sign-flip.ts';

const times = (count: number, difference: number): number[] => Array(count).fill(difference);

it.each([
  [12, 2, 0.012939453125],
  [6, 16, 0.052478790283203125],
  [70, 3, 1.3742686052727396e-17],
  [900, 5, 3.720084740512925e-260],
  [50_500, 49_500, 0.0015823598788515154],
  [55_000, 45_000, 8.600341645712794e-220],
])("matches SciPy's binomtest for %d against %d", (wins, losses, p) => {
  expect(signFlipTest([...times(wins, 1), ...times(losses, -1)]) / p).toBeCloseTo(1, 10);
});

it('matches a count in exact integers for differences of several sizes', () => {
  const differences = [times(700, 1), times(400, -1), times(300, 2), times(150, -2), times(60, 5), times(20, -5)];
  expect(signFlipTest(differences.flat()) / 9.89886555369821e-32).toBeCloseTo(1, 10);
});

it('matches a listing of every choice of signs', () => {
  const property = fc.property(fc.array(fc.integer({ min: -5, max: 5 }), { maxLength: 10 }), (differences) => {
    const observed = Math.abs(differences.reduce((sum, each) => sum + each, 0));
    const sums = differences.reduce((partial, each) => partial.flatMap((sum) => [sum + each, sum - each]), [0]);
    const asExtreme = sums.filter((sum) => Math.abs(sum) >= observed);
    expect(signFlipTest(differences)).toBeCloseTo(asExtreme.length / sums.length, 13);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

it('stops at 1e-300 rather than underflow to 0', () => {
  expect(signFlipTest(times(100_000, 1))).toBe(1e-300);
});
