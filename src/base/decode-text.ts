import { isUtf8 } from 'node:buffer';
import { InputError } from './errors.ts';

/** Bytes 0x80 to 0x9f, which Node 20's own decoder reads as Latin-1. NUL stands for an unassigned byte. */
const WINDOWS_1252 = '€\0‚ƒ„…†‡ˆ‰Š‹Œ\0Ž\0\0‘’“”•–—˜™š›œ\0žŸ';

/** The commonest UTF-8 sequences, as Windows-1252 shows them. */
const MISREAD_UTF8 = /[ÂÃ][\xa0-\xbf]|â€|ðŸ/;
/** What other code pages look like as Windows-1252: runs of accents, or a capital or a sign inside a word. */
const MISREAD_CODE_PAGE = /\0|[À-ÿ]{4}|(?:[¡-ÿ](?<![«»·×÷])){5}|[a-z][À-ÖØ-ÞŽŠŸŒ]|[a-z][‚„†‡ˆ‰¹³±£¥¤¨][a-z]/;

/** Text in UTF-8, UTF-16, UTF-32 or Windows-1252, without its byte-order mark. Only the last is a guess. */
export function decodeText(bytes: Buffer, path: string, note?: (message: string) => void): string {
  const wide = wideEncodingOf(bytes);
  if (wide) {
    try {
      return wide.startsWith('utf-32')
        ? decodeUtf32(bytes, wide)
        : new TextDecoder(wide, { fatal: true }).decode(bytes);
    } catch {
      throw new InputError(`${path}: this is broken ${wide.toUpperCase()}, or no text at all. Save it as UTF-8.`);
    }
  }
  if (isUtf8(bytes)) return bytes.toString('utf8').replace(/^\ufeff+/, '');

  const text = bytes
    .toString('latin1')
    .replace(/[\x80-\x9f]/g, (byte) => WINDOWS_1252.charAt(byte.charCodeAt(0) - 128));
  const refusal = (offset: number, cause: string) =>
    new InputError(`${path}, line ${lineAt(text, offset)}: ${cause}. Save the file as UTF-8.`);
  if (text.startsWith('ï»¿') || MISREAD_UTF8.test(text)) {
    const lossy = Buffer.from(bytes.toString('utf8'));
    const firstBad = bytes.findIndex((byte, index) => byte !== lossy[index]);
    throw refusal(firstBad < 0 ? bytes.length : firstBad, 'this is not UTF-8, though other parts of the file are');
  }
  const odd = MISREAD_CODE_PAGE.exec(text);
  if (odd) throw refusal(odd.index, 'this is not UTF-8, UTF-16 or Windows-1252 text');
  note?.(`${path} is not UTF-8, so it was read as Windows-1252. If its accents are wrong, save it as UTF-8.`);
  return text;
}

/** By the byte-order mark or, with none, by the zero bytes of Latin letters. */
function wideEncodingOf(bytes: Buffer): string | undefined {
  const start = bytes.toString('hex', 0, 4);
  if (start === 'fffe0000') return 'utf-32le';
  if (start === '0000feff') return 'utf-32be';
  if (/^fffe|^(?:(?!00)..00){2}/.test(start)) return 'utf-16le';
  if (/^feff|^(?:00(?!00)..){2}/.test(start)) return 'utf-16be';
  return undefined;
}

function decodeUtf32(bytes: Buffer, encoding: string): string {
  let text = '';
  for (let at = 4; at < bytes.length; at += 4) {
    text += String.fromCodePoint(encoding === 'utf-32le' ? bytes.readUInt32LE(at) : bytes.readUInt32BE(at));
  }
  return text;
}

function lineAt(text: string, offset: number): number {
  return 1 + countLineEnds(text.slice(0, offset));
}

export function countLineEnds(text: string): number {
  return text.match(/\r\n?|\n/g)?.length ?? 0;
}

/** If every line ends in CRLF, or every line in CR, that is how the file was saved and no part of its text. */
export function withPlainLineEnds(text: string): string {
  if (!text.includes('\n')) return text.replaceAll('\r', '\n');
  return /(?<!\r)\n/.test(text) ? text : text.replaceAll('\r\n', '\n');
}
