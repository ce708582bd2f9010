import { z } from 'zod';
import { isRecord } from '../../base/json.ts';

/** So many words in a row that another text has too are stored as a reference to it. */
export const SHARED_WORDS = 6;

/** Letters and digits. In a script that has no spaces, each character counts as a word. */
const UNSPACED = String.raw`[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]`;
export const WORD = new RegExp(String.raw`${UNSPACED}|(?:(?!${UNSPACED})[\p{L}\p{N}])+`, 'gu');

/** A quotation in other capitals is still one. Only A to Z change, which no release of Unicode can alter. */
const CASES = {
  lower: (text: string) => text.replace(/[A-Z]+/g, (letters) => letters.toLowerCase()),
  upper: (text: string) => text.replace(/[a-z]+/g, (letters) => letters.toUpperCase()),
  title: (text: string): string => CASES.lower(text).replace(/\b[a-z]/g, CASES.upper),
};
type Case = keyof typeof CASES;
const CASE_NAMES = Object.keys(CASES) as Case[];

const size = z.int().nonnegative();
/** Text as it is, a whole part, or a part's offset and length in UTF-16 units. */
const pieceSchema = z.union([
  z.string(),
  z.tuple([z.string()]),
  z.tuple([z.string(), size, size]),
  z.tuple([z.string(), size, size, z.enum(CASE_NAMES)]),
]);
export type Piece = z.infer<typeof pieceSchema>;
const piecesSchema = z.array(pieceSchema);

/** Texts by their names. */
export type Parts = ReadonlyMap<string, string>;

interface Word {
  start: number;
  end: number;
  folded: string;
}

interface Place {
  part: string;
  text: string;
  words: Word[];
  at: number;
}

function wordsOf(text: string): Word[] {
  return Array.from(text.matchAll(WORD), ({ 0: word, index }) => ({
    start: index,
    end: index + word.length,
    folded: word.toLowerCase(),
  }));
}

function runAt(words: readonly Word[], at: number): string {
  return words
    .slice(at, at + SHARED_WORDS)
    .map(({ folded }) => folded)
    .join(' ');
}

/** Finds where a text repeats some parts, whatever its capitals, spaces and punctuation. */
export class Quotable {
  readonly #runs = new Map<string, Place[]>();
  readonly #wholes = new Map<string, string>();

  /** `isField` says which parts are named even if they are shorter than a run, where a text is all of one. */
  constructor(parts: Parts, isField: (part: string) => boolean = () => true) {
    for (const [part, text] of parts) {
      if (text.trim() && isField(part) && !this.#wholes.has(text)) this.#wholes.set(text, part);
      const words = wordsOf(text);
      for (let at = 0; at + SHARED_WORDS <= words.length; at++) {
        const run = runAt(words, at);
        const places = this.#runs.get(run) ?? [];
        places.push({ part, text, words, at });
        this.#runs.set(run, places);
      }
    }
  }

  whole(text: string): string | undefined {
    return this.#wholes.get(text);
  }

  places(run: string): Place[] {
    return this.#runs.get(run) ?? [];
  }
}

/** The text, with each run that it shares replaced by a reference. Of equally long runs, the earlier source's wins. */
export function piecesOf(text: string, sources: readonly Quotable[]): Piece[] {
  const [whole] = sources.flatMap((source) => source.whole(text) ?? []);
  if (whole !== undefined) return [[whole]];
  const words = wordsOf(text);
  const pieces: Piece[] = [];
  let done = 0;
  for (let at = 0; at + SHARED_WORDS <= words.length; ) {
    const run = runAt(words, at);
    let best: { place: Place; length: number } | undefined;
    for (const place of sources.flatMap((source) => source.places(run))) {
      let length = SHARED_WORDS;
      while (at + length < words.length && words[at + length]?.folded === place.words[place.at + length]?.folded)
        length++;
      if (length > (best?.length ?? 0)) best = { place, length };
    }
    if (!best) {
      at++;
      continue;
    }
    for (const { start, end, piece } of stretchesOf(text, words.slice(at, at + best.length), best.place)) {
      pieces.push(text.slice(done, start), piece);
      done = end;
    }
    at += best.length;
  }
  return [...pieces, text.slice(done)].filter((piece) => piece !== '');
}

/** Splits a shared run where the two texts differ between their words, or in their capitals. */
function stretchesOf(text: string, words: readonly Word[], place: Place) {
  const stretches: { start: number; end: number; from: number; to: number; casing?: Case }[] = [];
  for (const [index, { start, end }] of words.entries()) {
    const { start: from, end: to } = place.words[place.at + index] as Word;
    const fits = (ours: number, theirs: number, casing?: Case) =>
      recased(place.text.slice(theirs, to), casing) === text.slice(ours, end);
    const last = stretches.at(-1);
    if (last && fits(last.start, last.from, last.casing)) Object.assign(last, { end, to });
    else {
      const casings = [undefined, ...CASE_NAMES].filter((casing) => fits(start, from, casing));
      if (casings.length > 0) stretches.push({ start, end, from, to, casing: casings[0] });
    }
  }
  return stretches.map(({ start, end, from, to, casing }) => {
    const piece: Piece = casing ? [place.part, from, to - from, casing] : [place.part, from, to - from];
    return { start, end, piece };
  });
}

function recased(text: string, casing: Case | undefined): string {
  return casing ? CASES[casing](text) : text;
}

/** A JSON value in which each text that has references is `{"$": pieces}`. A key that starts with $ gets one more. */
export function packValue(value: unknown, split: (text: string) => Piece[]): unknown {
  if (typeof value === 'string') {
    const pieces = split(value);
    return pieces.some(Array.isArray) ? { $: pieces } : value;
  }
  if (Array.isArray(value)) return value.map((item) => packValue(item, split));
  if (!isRecord(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [key.startsWith('$') ? `$${key}` : key, packValue(item, split)]),
  );
}

/** Undoes `packValue`. It trusts its input, so the caller checks a hash of the result. */
export function joinValue(value: unknown, textOf: (part: string) => string): unknown {
  if (Array.isArray(value)) return value.map((item) => joinValue(item, textOf));
  if (!isRecord(value)) return value;
  const pieces = '$' in value ? piecesSchema.safeParse(value.$).data : undefined;
  if (pieces) return pieces.map((piece) => joinPiece(piece, textOf)).join('');
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [key.replace(/^\$/, ''), joinValue(item, textOf)]),
  );
}

function joinPiece(piece: Piece, textOf: (part: string) => string): string {
  if (typeof piece === 'string') return piece;
  const [part, offset = 0, length = Number.POSITIVE_INFINITY, casing] = piece;
  return recased(textOf(part).slice(offset, offset + length), casing);
}

/** Every text in a JSON value, by its path, such as `steps.0.result`. */
export function textsIn(value: unknown, path = ''): [string, string][] {
  if (typeof value === 'string') return [[path, value]];
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, item]) => textsIn(item, path ? `${path}.${key}` : key));
}
