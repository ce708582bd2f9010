import fc from 'fast-check';
import { expect, it } from 'vitest';
import { wilsonInterval } from './wilson.ts';

it.each([
  [31, 198, 0.11254541096123227, 0.2136584284550514],
  [0, 20, 0, 0.1611251580528194],
  [1, 1399, 0.00012619024131019013, 0.004037828995478533],
  [2.5, 7.25, 0.11372880844590366, 0.6834123939537289],
])("matches statsmodels' proportion_confint for %d of %d", (successes, trials, low, high) => {
  expect(wilsonInterval({ successes, trials })).toEqual({
    low: expect.closeTo(low, 13),
    high: expect.closeTo(high, 13),
  });
});

it('is exactly 0 and 1 at the ends', () => {
  const property = fc.property(fc.double({ min: 1, max: 1e6, noNaN: true }), (trials) => {
    expect(wilsonInterval({ successes: 0, trials }).low).toBe(0);
    expect(wilsonInterval({ successes: trials, trials }).high).toBe(1);
  });
  fc.assert(property, { seed: 1 });
});

it.each([
  [0, 0],
  [-1, 5],
  [6, 5],
  [Number.NaN, 5],
  [1, Number.POSITIVE_INFINITY],
])('refuses %d of %d', (successes, trials) => {
  expect(() => wilsonInterval({ successes, trials })).toThrow(RangeError);
});
