import { unicodeEscape } from '../base/printable.ts';

/** JSON on one line. Characters that a terminal obeys, or that a YAML or line reader trips on, are escaped. */
export function jsonText(value: unknown): string {
  return JSON.stringify(value).replace(/[\p{Cc}\u2028-\u202e\u2066-\u2069\ufeff\ufffe\uffff]/gu, unicodeEscape);
}

export function* jsonLines<T>(items: Iterable<T>, record: (item: T) => unknown): Generator<string> {
  for (const item of items) yield `${jsonText(record(item))}\n`;
}

/** An array with a record on each line, in pieces. */
export function* jsonArray<T>(items: Iterable<T>, record: (item: T) => unknown): Generator<string> {
  let separator = '';
  yield '[';
  for (const item of items) {
    yield `${separator}\n${jsonText(record(item))}`;
    separator = ',';
  }
  yield '\n]';
}
