import { fold, hasWhole } from '../base/words.ts';

/** So a short answer needs all of its key words, and a long one may lose a few. */
const ENOUGH = 0.8;

const TOKEN = /[\p{L}\p{N}]+(?:[.,:/@-][\p{L}\p{N}]+)*/gu;

/**
 * Whether an outcome has the expected answer's key words: its numbers and names that the request does not give, or, if
 * it has none, its longer words.
 */
export function matchAnswer(request: string, expected: string, outcome: string): boolean {
  const [asked, answered] = [fold(request), fold(outcome)];
  if (hasWhole(answered, expected)) return true;
  const tokens = [...expected.matchAll(TOKEN)].filter(([token]) => !hasWhole(asked, token));
  // A sentence's first word has a capital anyway, and is taken for a name only before another.
  const isName = ({ 0: token, index }: RegExpExecArray) =>
    /^\p{Lu}/u.test(token) &&
    (!/(^|[.!?:\n])\W*$/.test(expected.slice(Math.max(0, index - 8), index)) ||
      (token.length > 3 && /^ \p{Lu}/u.test(expected.slice(index + token.length, index + token.length + 3))));
  const values = tokens.filter((match) => /\d/.test(match[0]) || isName(match));
  const long = tokens.filter(([token]) => token.length > 3);
  const keys = [values, long, tokens].find((list) => list.length > 0) ?? [];
  return keys.length > 0 && keys.filter(([token]) => hasWhole(answered, token)).length >= ENOUGH * keys.length;
}
