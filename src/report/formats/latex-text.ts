import { oneLine } from '../../base/printable.ts';

const pairs = (text: string) => new Map(text.split(/\s+/).map((pair) => [pair.charAt(0), pair.slice(1)]));

// Only what TeX's own fonts have, so that a table needs no font package. Braces also break ligatures such as -- and !`.
const SYMBOLS =
  pairs(String.raw`\\textbackslash{} {\{ }\} $\symbol{36} &\& #\# %\% _\_ ^\^{} ~\~{} <$<$ >$>$ |$|$ [{[} ]{]} *{*}
  "\texttt{"} '{'}{} –\textendash{} —\textemdash{} …\ldots{} ‘\textquoteleft{} ’\textquoteright{} “\textquotedblleft{}
  ”\textquotedblright{} ×$\times$ ±$\pm$ ≤$\le$ ≥$\ge$ −$-$ →$\to$ ·$\cdot$ ß\ss{} æ\ae{} Æ\AE{} œ\oe{} Œ\OE{} ø\o{} Ø\O{}
  ł\l{} Ł\L{} α$\alpha$ β$\beta$ κ$\kappa$ μ$\mu$`).set('`', '\\`{}');
const ACCENTS = pairs(
  `\u0300\` \u0301' \u0302^ \u0303~ \u0304= \u0306u \u0307. \u0308" \u030ar \u030bH \u030cv \u0327c`,
);

/** Text that pdfLaTeX prints and never obeys. A character that it has no glyph for is spelled as its code point. */
export function latexText(text: string): string {
  return (
    oneLine(text)
      .normalize('NFC')
      .replace(/./gsu, latexCharacter)
      .replace(/-(?=-)/g, '-{}')
      // A hyphen before a number is a minus sign.
      .replace(/(?<=^| |\{\[\})-(?=\d)/g, '$$-$$')
  );
}

function latexCharacter(character: string): string {
  const symbol = SYMBOLS.get(character);
  if (symbol) return symbol;
  if (character <= '~') return character;
  if (/\s/.test(character)) return ' ';
  const [, letter, mark = ''] = /^([a-z])(.)$/i.exec(character.normalize('NFD')) ?? [];
  if (ACCENTS.has(mark)) return `\\${ACCENTS.get(mark)}{${letter === 'i' ? '\\i' : letter}}`;
  const code = (character.codePointAt(0) as number).toString(16).toUpperCase().padStart(4, '0');
  return `{[}U+${code}{]}\\allowbreak{}`;
}
