import fc from 'fast-check';
import { expect, it } from 'vitest';
import { wordDiff } from './word-diff.ts';

const MARKS = { same: ['', ''], removed: ['[-', '-]'], added: ['{+', '+}'] };
const marked = (before, after) =>
  wordDiff(before, after)
    .map(({ kind, text }) => MARKS[kind].join(text))
    .join('');
const without = (parts, kind) => parts.flatMap((part) => (part.kind === kind ? [] : part.text)).join('');

it.each([
  ['It costs $1,200.50.', 'It costs $1,300.50.', 'It costs $[-1,200.50-]{+1,300.50+}.'],
  ['At 10:00 sharp', 'At 10:30 sharp', 'At [-10:00-]{+10:30+} sharp'],
  ['the big red house', 'the small blue house', 'the [-big red-]{+small blue+} house'],
  ['Done.', 'Done. Call us.', 'Done.{+ Call us.+}'],
  ['会议在三十五号于北京举行', '会议在三十六号于上海举行', '会议在[-三十五-]{+三十六+}号于[-北京-]{+上海+}举行'],
  ['价格是120元', '价格是130元', '价格是[-120-]{+130+}元'],
  ['ok 👍🏽', 'ok 👍🏿', 'ok [-👍🏽-]{+👍🏿+}'],
  ['', '', ''],
])('compares %j with %j', (before, after, expected) => {
  expect(marked(before, after)).toBe(expected);
});

it('loses no character of either text', () => {
  const text = fc.string({ unit: fc.constantFrom(...'ab 1.\r\n中😀\u0301', '\ud800'), maxLength: 40, size: 'max' });
  fc.assert(
    fc.property(text, text, (before, after) => {
      const parts = wordDiff(before, after);
      expect([without(parts, 'added'), without(parts, 'removed')]).toEqual([before, after]);
    }),
    { seed: 1, numRuns: 500 },
  );
});

it('finds two changes far apart in a long text', () => {
  const middle = ' and so on'.repeat(10_000);
  const changes = wordDiff(`1${middle} 2`, `3${middle} 4`).filter(({ kind }) => kind !== 'same');
  expect(changes.map(({ text }) => text)).toEqual(['1', '3', '2', '4']);
});

it('shows long unrelated texts as wholes', () => {
  const numbers = (first) => Array.from({ length: 20_000 }, (_, index) => first + index).join('. ');
  expect(wordDiff(numbers(0), numbers(50_000)).map(({ kind }) => kind)).toEqual(['removed', 'added']);
});
