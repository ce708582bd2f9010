import { closeSync, openSync, readFileSync, readSync, statSync } from 'node:fs';
import { codeOf, InputError, messageOf } from './errors.ts';

const MAX_FILE_MIB = 500;
const NEWLINE = 10;

/** A whole UTF-8 file. Other bytes are refused, since a guess would alter the user's text. */
export function readText(path: string): string {
  const bytes = opening(path, () => {
    if (statSync(path).size <= MAX_FILE_MIB * 2 ** 20) return readFileSync(path);
    throw new Error(`it is over the limit of ${MAX_FILE_MIB} MiB. Split it into several files`);
  });
  return decode(bytes, path);
}

/** The lines of a UTF-8 file that hold something, without their line ends, read a piece at a time. */
export function* readLines(path: string): Generator<{ text: string; line: number }> {
  let line = 0;
  for (const bytes of splitLines(path)) {
    line++;
    const text = decode(bytes, `${path}, line ${line}`).trim();
    if (text) yield { text, line };
  }
}

function* splitLines(path: string): Generator<Uint8Array> {
  const file = opening(path, () => openSync(path, 'r'));
  try {
    let pieces: Buffer[] = [];
    for (;;) {
      const buffer = Buffer.allocUnsafe(1 << 18);
      let chunk = buffer.subarray(
        0,
        opening(path, () => readSync(file, buffer)),
      );
      if (chunk.length === 0) break;
      for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE)) {
        yield pieces.length > 0 ? Buffer.concat([...pieces, chunk.subarray(0, end)]) : chunk.subarray(0, end);
        pieces = [];
        chunk = chunk.subarray(end + 1);
      }
      pieces.push(chunk);
    }
    yield Buffer.concat(pieces);
  } finally {
    closeSync(file);
  }
}

const utf8 = new TextDecoder('utf-8', { fatal: true });

function decode(bytes: Uint8Array, place: string): string {
  try {
    return utf8.decode(bytes);
  } catch {
    throw new InputError(`${place}: this is not UTF-8 text. Save the file as UTF-8.`);
  }
}

function opening<T>(path: string, open: () => T): T {
  try {
    return open();
  } catch (error) {
    if (codeOf(error) === 'ENOENT') throw new InputError(`${path}: there is no such file. Check the path.`);
    if (codeOf(error) === 'EISDIR') throw new InputError(`${path}: this is a folder. Name a file in it.`);
    throw new InputError(`${path}: cannot be read: ${messageOf(error)}.`);
  }
}
