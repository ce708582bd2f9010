import fc from 'fast-check';
import { expect, it } from 'vitest';
import { evenBins } from './even-bins.ts';

it('gives values that crowd near 0 narrow bins', () => {
  expect(evenBins([0.9, 0.01, 0.02, 0.03, 0.04, 0.3], 3, 2)).toEqual([
    { from: 0.01, to: 0.02, median: 0.01 },
    { from: 0.03, to: 0.04, median: 0.03 },
    { from: 0.3, to: 0.9, median: 0.3 },
  ]);
});

it('does not let a common value swallow those below it', () => {
  const bins = evenBins([0.1, 0.2, ...new Array(20).fill(1)], 3, 2);
  expect(bins.map(({ from, to }) => `${from}-${to}`)).toEqual(['0.1-0.2', '1-1']);
});

it('puts each value in one bin, and enough in each', () => {
  const values = fc.array(fc.integer({ min: -5, max: 20 }), { maxLength: 80, size: 'max' });
  fc.assert(
    fc.property(values, fc.integer({ min: 1, max: 6 }), fc.integer({ min: 1, max: 10 }), (all, most, least) => {
      const bins = evenBins(all, most, least);
      const sizes = bins.map(({ from, to }) => all.filter((value) => from <= value && value <= to).length);
      expect(bins.length).toBeLessThanOrEqual(most);
      for (const value of all) expect(bins.filter(({ from, to }) => from <= value && value <= to)).toHaveLength(1);
      for (const size of sizes) expect(size).toBeGreaterThanOrEqual(Math.min(least, all.length));
    }),
    { seed: 7 },
  );
});
