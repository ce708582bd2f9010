import fc from 'fast-check';
import { expect, test } from 'vitest';
import { joinValue, packValue, piecesOf, Quotable, SHARED_WORDS } from './text.ts';

const SETTINGS = { seed: 7, numRuns: 300 };
const SOURCE = 'The ferry to Port Ellen leaves at nine, and takes two hours.';
const piecesFrom = (text, source = SOURCE) => piecesOf(text, [new Quotable(new Map([['content', source]]))]);

test.each([
  ['five shared words stay', 'So the ferry to Port Ellen sinks.', ['So the ferry to Port Ellen sinks.']],
  ['six go', 'A ferry to Port Ellen leaves at ten.', ['A ', ['content', 4, 29], ' ten.']],
  ['all of a part is named', SOURCE, [['content']]],
  ['in other capitals', 'FERRY TO PORT ELLEN LEAVES AT', [['content', 4, 29, 'upper']]],
  [
    'with other marks',
    'ferry to **Port Ellen** leaves at',
    [['content', 4, 8], ' **', ['content', 13, 10], '** ', ['content', 24, 9]],
  ],
])('%s', (_name, text, pieces) => {
  expect(piecesFrom(text)).toEqual(pieces);
});

test('a script with no spaces is counted by its characters', () => {
  expect(piecesFrom('说：渡轮九点从港口出发', '今天渡轮九点从港口出发。')).toEqual(['说：', ['content', 2, 9]]);
});

const word = fc.constantFrom('the', 'Ferry', 'NINE', '42', 'été', 'İz', 'straße', '𝒜b', "o'clock");
const gap = fc.constantFrom(' ', ' ', ' ', ', ', '\r\n', '_', ' 🙂 ', '\ud83d', '"');
const tokens = fc.array(fc.tuple(word, gap), { minLength: 8, maxLength: 40 });
const recase = fc.constantFrom(
  (text) => text,
  (text) => text.replace(/[a-z]/g, (letter) => letter.toUpperCase()),
  (text) => text.replace(/[A-Z]/g, (letter) => letter.toLowerCase()),
);
const runsIn = (text) => {
  const words = text.toLowerCase().match(/[\p{L}\p{N}\p{M}]+/gu) ?? [];
  return words.slice(SHARED_WORDS - 1).map((_, at) => words.slice(at, at + SHARED_WORDS).join(' '));
};

test('a quotation, however it is changed, joins to the same text and leaves no run behind', () => {
  fc.assert(
    fc.property(tokens, fc.nat(8), tokens, recase, fc.option(gap), (all, from, own, change, otherGap) => {
      const source = all.flat().join('');
      const quoted = all.slice(from).flatMap(([text, after]) => [change(text), otherGap ?? after]);
      const text = [...own.flat(), ...quoted, ...own.flat()].join('');
      const pieces = piecesFrom(text, source);
      expect(joinValue(JSON.parse(JSON.stringify({ $: pieces })), () => source)).toBe(text);
      const left = pieces.filter((piece) => typeof piece === 'string').flatMap(runsIn);
      expect(left.filter((run) => runsIn(source).includes(run))).toEqual([]);
    }),
    SETTINGS,
  );
});

test('any JSON value comes back as it was, even one that looks packed', () => {
  const key = fc.constantFrom('$', '$$', '$ref', '__proto__', 'a');
  const leaf = fc.oneof(fc.jsonValue({ maxDepth: 1 }), fc.constantFrom(SOURCE, `${SOURCE}!`, [['content']], ['text']));
  fc.assert(
    fc.property(fc.dictionary(key, fc.oneof(leaf, fc.dictionary(key, leaf))), (value) => {
      const packed = JSON.stringify(packValue(JSON.parse(JSON.stringify(value)), piecesFrom));
      expect(packed).not.toContain('Port Ellen');
      expect(JSON.stringify(joinValue(JSON.parse(packed), () => SOURCE))).toBe(JSON.stringify(value));
    }),
    SETTINGS,
  );
});
