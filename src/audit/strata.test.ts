import fc from 'fast-check';
import { expect, it } from 'vitest';
import { copiesIn, drawOrder, weightsOf } from './strata.ts';

const frames = fc
  .array(
    fc.record({ found: fc.boolean(), source: fc.constantFrom('a', 'b', 'c'), copies: fc.integer({ min: 1, max: 7 }) }),
    {
      minLength: 2,
      size: 'medium',
    },
  )
  .map((rows) =>
    rows.map(({ found, ...row }, at) => ({
      item: `j-${at}`,
      family: 'language',
      track: 'fixed',
      judged: { found },
      ...row,
    })),
  );
const withVerdict = (units, found) => units.filter(({ judged }) => judged.found === found);

it('draws both verdicts equally often while both last, in whatever order the run lists them', () => {
  const property = fc.property(frames, fc.nat(60), (units, size) => {
    const order = drawOrder(units, 0);
    expect(drawOrder(units.toReversed(), 0)).toEqual(order);
    expect(new Set(order)).toEqual(new Set(units));
    for (const found of [true, false]) {
      const due = Math.min(Math.floor(size / 2), withVerdict(units, found).length);
      expect(withVerdict(order.slice(0, size), found).length).toBeGreaterThanOrEqual(due);
    }
  });
  fc.assert(property, { seed: 1 });
});

it("gives weights that add up to each verdict's attempts, whichever sources have labels", () => {
  const property = fc.property(frames, fc.nat(60), (units, size) => {
    const labelled = drawOrder(units, 0).slice(0, size + 2);
    const weights = weightsOf(units, new Set(labelled.map(({ item }) => item)));
    for (const found of [true, false]) {
      const total = withVerdict(labelled, found).reduce((sum, { item }) => sum + weights.get(item), 0);
      expect(total).toBeCloseTo(copiesIn(withVerdict(units, found)), 8);
    }
  });
  fc.assert(property, { seed: 1 });
});
