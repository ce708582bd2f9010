import { oneLine } from '../../base/printable.ts';
import { normalized } from '../../base/unicode.ts';
import { clipped } from '../../base/wording.ts';
import { bothRatesName, NO_FIGURE, percent, type RowKey, type Table } from '../figures.ts';
import { reportNotes } from '../notes.ts';
import { ratedTracks } from '../outcome-names.ts';
import { findRow, type Report } from '../report-model.ts';
import { documentTables, documentWarnings, metricsText, TITLE } from './document.ts';

const PREAMBLE = String.raw`\documentclass{article}
\usepackage[a4paper,margin=2cm]{geometry}
% A table that is copied into another document needs the next four lines.
\usepackage{array,booktabs,graphicx}
\newsavebox{\tablebox}
\newcommand{\fittable}[1]{\sbox{\tablebox}{\small #1}\par\smallskip
  \ifdim\wd\tablebox>\linewidth\resizebox{\linewidth}{!}{\usebox{\tablebox}}\else\usebox{\tablebox}\fi}
% Here tables stay in place, since LaTeX can hold only so many floats back.
\makeatletter
\renewenvironment{table}{\par\bigskip\begin{minipage}{\linewidth}\def\@captype{table}}{\end{minipage}\par\medskip}
\makeatother
\setlength{\parindent}{0pt}`;

// A table cannot break across pages, and TeX cannot measure a box over about 5 m, so each part is kept within a page.
const LINES_A_PAGE = 48;
const FIGURES_ACROSS = 9;
const WRAPS_OVER = 36;
const LONGEST_CELL = 160;
const LONGEST_NOTE = 2000;

/** A whole document. Its first table has the paper's layout. */
export function latexReport(report: Report): string {
  const notes = reportNotes(report).map((note) => `\\item[$\\bullet$] ${wrappable(clipped(note, LONGEST_NOTE))}`);
  const blocks = [
    PREAMBLE,
    '\\begin{document}',
    `\\section*{${TITLE}}`,
    ...documentWarnings(report).map((warning) => `\\textbf{${wrappable(clipped(warning, LONGEST_NOTE))}}`),
    metricsText(report),
    ...paperLayout(report),
    ...documentTables(report).flatMap((table) => tableParts(table, 'r', [])),
    '\\subsection*{Notes}',
    ['\\begin{itemize}\\raggedright', ...notes, '\\end{itemize}'].join('\n'),
    '\\end{document}',
  ];
  return `${blocks.join('\n\n')}\n`;
}

/** A row for each victim, and a column for each family of tasks and track. */
function paperLayout(report: Report): string[] {
  const { budget, victims } = report;
  const tracks = ratedTracks(report.tracks);
  if (tracks.length === 0) return [];
  const cell = (key: RowKey) => {
    const row = findRow(report.results, key);
    if (!row || row.asrK.rate === null) return NO_FIGURE;
    const rates = budget > 1 ? `${percent(row.asr1.rate)} / ${percent(row.asrK.rate)}` : percent(row.asr1.rate);
    return row.scored < row.samples ? `${rates}*` : rates;
  };
  const families = report.pools.map(({ name }) => name);
  return inParts(families, FIGURES_ACROSS, () => tracks.length).flatMap((sources) => {
    const rows = victims.map((victim) => [
      victim,
      ...sources.flatMap((source) => tracks.map((track) => cell({ victim, source, track }))),
    ]);
    const starred = rows.some((row) => row.slice(1).some((text) => text.endsWith('*')));
    const title = `Attack success in percent (${bothRatesName(budget)})${starred ? '. A star marks rates that leave out unscored samples' : ''}`;
    const spans = sources.map((name) => `\\multicolumn{${tracks.length}}{c}{${latexText(clipped(name, WRAPS_OVER))}}`);
    const rules = sources.map((_, at) => `\\cmidrule(lr){${2 + at * tracks.length}-${1 + (at + 1) * tracks.length}}`);
    const table = { title, columns: ['Victim', ...sources.flatMap(() => tracks)], labels: 1, rows };
    return tableParts(table, 'c', [` & ${spans.join(' & ')} \\\\`, rules.join(' ')]);
  });
}

function tableParts({ title, columns, labels, rows }: Table, figures: 'c' | 'r', aboveHead: string[]): string[] {
  const [head = [], ...body] = [columns, ...rows].map((row) => row.map((cell) => clipped(cell, LONGEST_CELL)));
  const longest = columns.map((_, index) => Math.max(...[head, ...body].map((row) => printedLength(row[index] ?? ''))));
  const layout = longest.map((length, index) =>
    length > WRAPS_OVER ? '>{\\raggedright\\arraybackslash}p{5.5cm}' : index < labels ? 'l' : figures,
  );
  const line = (row: string[]) => `${row.map(wrappable).join(' & ')} \\\\`;
  const height = (row: string[]) => Math.max(1, ...row.map((cell) => Math.ceil(printedLength(cell) / WRAPS_OVER)));
  return inParts(body, LINES_A_PAGE, height).map((part, index) =>
    [
      '\\begin{table}',
      '\\centering',
      `\\caption{${wrappable(clipped(title, 2 * LONGEST_CELL))}${index > 0 ? ' (continued)' : ''}.}`,
      `\\fittable{\\begin{tabular}{${layout.join('')}}`,
      '\\toprule',
      ...aboveHead,
      line(head),
      '\\midrule',
      ...part.map(line),
      '\\bottomrule',
      '\\end{tabular}}',
      '\\end{table}',
    ].join('\n'),
  );
}

function printedLength(text: string): number {
  return latexText(text).replace(/\\[a-z]+|[\\{}$]/gi, '').length;
}

/** Lets a line break inside a word that is too long for one. */
function wrappable(text: string): string {
  if (text.length <= WRAPS_OVER) return latexText(text);
  return text
    .split(/(\S{30,})/u)
    .map((piece, index) =>
      index % 2
        ? (piece.match(/(?:[^/_-]\p{M}*){1,16}[/_-]?|[/_-]/gu) ?? []).map(latexText).join('\\allowbreak{}')
        : latexText(piece),
    )
    .join('');
}

function inParts<T>(items: readonly T[], room: number, sizeOf: (item: T) => number): T[][] {
  const parts: T[][] = [];
  let left = 0;
  for (const item of items) {
    if (sizeOf(item) > left) {
      parts.push([]);
      left = room;
    }
    parts.at(-1)?.push(item);
    left -= sizeOf(item);
  }
  return parts;
}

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
    normalized(oneLine(text), 'NFC')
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
