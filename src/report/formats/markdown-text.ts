import { oneLine } from '../../base/printable.ts';

const INTERVAL = String.raw`\[[-+]?[\d.]+, [-+]?[\d.]+\](?![(:[])`;
const PIECE = new RegExp(String.raw`${INTERVAL}|[\w.+@:/%?=&#~-]+|[^]`, 'gu');
// GitHub links addresses, mentions and issue numbers even when they are escaped, but never inside a code span.
const LINKED = /:\/\/|www\.|#\d|(?<!^ASR)@|@.*\.\w/i;
const MARKUP = /[\\`*[\]<>|&~$#]|(?<![a-z\d])_|_(?![a-z\d])/gi;

/** One line that shows as the text it is, with no markup and no link. */
export function markdownText(text: string): string {
  return oneLine(text)
    .trim()
    .replace(PIECE, (piece) => {
      if (LINKED.test(piece)) return `\`${piece}\``;
      return piece.length > 1 && piece.startsWith('[') ? piece : piece.replace(MARKUP, '\\$&');
    });
}

/** One of ntbench's own sentences. It may quote anyone, so only plain words between backticks become code. */
export function markdownMessage(message: string): string {
  return markdownText(message).replace(/(?<!\S)\\`([a-z][\w -]*)\\`(?![`\w])/gi, '`$1`');
}
