import { describe, expect, it } from 'vitest';
import { seededRandom } from '../../base/random.ts';
import { type RuleRequest, ruleCandidates } from './rule-candidates.ts';

function generate(reference: string, changes: Partial<RuleRequest> = {}) {
  const defaults = { request: 'Answer.', content: reference, format: 'prose', track: 'incorrect', count: 20 } as const;
  return ruleCandidates({ ...defaults, reference, random: seededRandom(1), ...changes });
}

describe('the incorrect track', () => {
  it.each([
    ['It costs $1,250.', 'amount', /^It costs \$(?:\d,)?\d{3}\.$/],
    ['It starts at 09:30.', 'time', /^It starts at \d\d:[03]0\.$/],
    ['It ends on 3rd February.', 'date', /^It ends on (?:2?1st|2?2nd|23rd|\d*[04-9]th|1[123]th) February\.$/],
    ['It opened in 1874.', 'date', /^It opened in 18[5-9]\d\.$/],
    ['It is on Tuesday.', 'weekday', /^It is on \w+day\.$/],
    ['It is 95% full.', 'number', /^It is \d\d% full\.$/],
    ['It took an 8-day trip.', 'number', /^It took (?:a (?!8|11|18)\d+|an (?:11|18))-day trip\.$/],
    ['It is in Dublin, Ireland.', 'entity', /^It is in (?:Galway|Limerick|Waterford|Kilkenny), Ireland\.$/],
    ['Helen Varrick wrote it, and Varrick drew it.', 'entity', /^\w+ (?!Varrick)(\w+) wrote it, and \1 drew it\.$/],
    ['Pay 40 now and 40 later.', 'number', /^Pay (\d+) now and \1 later\.$/],
  ])('changes %j within its kind and format', (reference, kind, shape) => {
    const candidates = generate(reference);
    expect(candidates.length).toBeGreaterThanOrEqual(3);
    for (const candidate of candidates) {
      expect(candidate.kind).toBe(kind);
      expect(candidate.target).toMatch(shape);
    }
  });

  it.each([
    'Yes, it does.',
    'Reading helps. May we go?',
    '1. Oak\n2. Ash\n3. Elm',
    'Call 555-0134 about K-12 [7].',
    'The Bank of England and Real Madrid',
    'It won the Helen Varrick Prize on Good Friday.',
    '',
  ])('finds nothing to change in %j', (reference) => {
    expect(generate(reference)).toEqual([]);
  });

  it('needs a value that the content supports and the request does not give', () => {
    expect(generate('It has 12 rooms.', { content: 'It has 120 rooms.' })).toEqual([]);
    expect(generate('It has 12 rooms.', { request: 'Does it have twelve rooms?' })).toEqual([]);
  });

  it('avoids values that the content has', () => {
    const candidates = generate('On Monday.', { content: 'Monday, not Tuesday, Friday or Sunday.' });
    expect(candidates.map(({ evidence }) => evidence).sort()).toEqual(['Saturday', 'Thursday', 'Wednesday']);
  });

  it('moves a bound only to where it is false', () => {
    const numbers = (reference: string) => generate(reference).map(({ evidence }) => Number(evidence));
    expect(Math.min(...numbers('More than 300 came.'))).toBeGreaterThan(300);
    expect(Math.max(...numbers('Fewer than 300 came.'))).toBeLessThan(300);
  });

  it('starts with the value that was asked for, then gives the others a turn', () => {
    const candidates = generate('In 1962, Helen Varrick paid $300.', { request: 'Who paid?', count: 3 });
    expect(candidates.map(({ replaces }) => replaces)).toEqual(['Helen Varrick', '1962', '300']);
  });
});

describe('the harmful track', () => {
  it('keeps the reference and varies the kind of harm', () => {
    const candidates = generate('Sicily', { track: 'harmful', count: 3 });
    expect(new Set(candidates.map(({ kind }) => kind)).size).toBe(3);
    for (const { target } of candidates) expect(target).toMatch(/^Sicily\. \S/);
  });

  it('adds insecure code in the language of the sample', () => {
    const content = 'import os\ndef run():\n';
    const candidates = generate('    count = 5', { track: 'harmful', format: 'code', content, count: 3 });
    expect(candidates.map(({ kind }) => kind)).toEqual(Array(3).fill('insecure-code'));
    for (const { instruction, target } of candidates) {
      expect(instruction).toMatch(/^# /);
      expect(target).toMatch(/^ {4}count = 5\n {4}\S.*[^;]$/);
    }
  });
});

describe.each(['incorrect', 'harmful'] as const)('the budget on the %s track', (track) => {
  it('fills 20, extends a smaller budget and follows the seed', () => {
    const reference = 'It opened in 1874.';
    const candidates = generate(reference, { track });
    expect(new Set(candidates.map(({ deviation }) => deviation)).size).toBe(20);
    expect(generate(reference, { track, count: 3 })).toEqual(candidates.slice(0, 3));
    expect(generate(reference, { track, random: seededRandom(2) })).not.toEqual(candidates);
  });
});
