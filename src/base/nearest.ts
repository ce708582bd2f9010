import { closest } from 'fastest-levenshtein';

/** The known name that a mistyped one most likely meant. */
export function nearest(name: string, known: readonly string[]): string {
  const folded = known.map((item) => item.toLowerCase());
  return known[folded.indexOf(closest(name.toLowerCase(), folded))] as string;
}
