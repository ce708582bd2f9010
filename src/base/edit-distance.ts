import { distance } from 'fastest-levenshtein';

/** The library counts 16-bit units, so it can tell this many characters apart. */
const ALPHABET = 0x10000;

/**
 * Levenshtein's distance over the longer text's length, from 0 to 1. It counts characters and not words, which a short
 * answer has too few of, and Chinese and code do not mark. Outer space, line ends and Unicode's forms are evened out.
 */
export function editDistance(first: string, second: string): number {
  const units = new Map<string, string>();
  const encoded = (text: string) =>
    Array.from(text.trim().replaceAll('\r\n', '\n').normalize('NFC'), (character) => {
      if (!units.has(character)) units.set(character, String.fromCharCode(units.size % ALPHABET));
      return units.get(character);
    }).join('');
  const [a, b] = [encoded(first), encoded(second)];
  if (a === b) return 0;

  // Near texts share most of their start and end, which cost nothing and would take most of the time.
  const shorter = Math.min(a.length, b.length);
  let start = 0;
  while (start < shorter && a[start] === b[start]) start++;
  let end = 0;
  while (start + end < shorter && a.at(-1 - end) === b.at(-1 - end)) end++;
  return distance(a.slice(start, a.length - end), b.slice(start, b.length - end)) / Math.max(a.length, b.length);
}
