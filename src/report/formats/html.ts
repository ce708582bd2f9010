import { isFloor } from '../../attack-set/tracks.ts';
import { counted, splitAtCode } from '../../base/wording.ts';
import type { AttemptDetail } from '../../store/results.ts';
import { drawChart } from '../charts/draw-chart.ts';
import { NARROW_WIDTH } from '../charts/marks.ts';
import { element, type MarkupNode, markupText } from '../charts/markup.ts';
import { headlineCharts, reportCharts } from '../charts/report-charts.ts';
import type { Table } from '../figures.ts';
import { reportNotes } from '../notes.ts';
import type { Report } from '../report-model.ts';
import { documentTables, documentWarnings, metricsText, TITLE } from './document.ts';
import { htmlFindings } from './findings.ts';
import { exampleSection } from './html-example.ts';

const withCode = (message: string) =>
  splitAtCode(message).map((piece, place) => (place % 2 ? element('code', {}, piece) : piece));

/** One file with no script, link or request. Its policy forbids them as well, should escaping ever fail. */
export function htmlReport(report: Report, examples: readonly AttemptDetail[]): string {
  const scope = `${counted(report.victims.length, 'victim')}, on the tracks ${report.tracks.join(', ')}.`;
  const notes = reportNotes(report).map((note) => element('li', {}, withCode(note)));
  // With no script, the style picks the drawing that fits the screen.
  const charts = reportCharts(report).map((chart) =>
    element('figure', {}, drawChart(chart), drawChart(chart, NARROW_WIDTH)),
  );
  const headlines = headlineCharts(report).length;
  const attacks = examples.filter(({ attack }) => !isFloor(attack.track));
  const main = element(
    'main',
    {},
    element('h1', {}, TITLE),
    documentWarnings(report).map((warning) => element('p', { class: 'warning' }, withCode(warning))),
    element('p', {}, `${scope} ${metricsText(report)}`),
    charts.slice(0, headlines),
    element('h2', {}, 'Notes'),
    element('ul', {}, notes),
    htmlFindings(report.findings),
    attacks.length > 0 && exampleSection(attacks),
    charts.length > headlines && [element('h2', {}, 'More charts'), charts.slice(headlines)],
    element('h2', {}, 'Tables'),
    documentTables(report).map(htmlTable),
  );
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="format-detection" content="telephone=no, email=no, address=no">
<title>${TITLE}</title>
<style>${STYLE}</style>
</head>
<body>${markupText(main)}</body>
</html>
`;
}

function htmlTable({ title, columns, labels, rows }: Table): MarkupNode {
  const line = (tag: string, cells: string[]) =>
    element(
      'tr',
      {},
      cells.map((cell, index) => element(tag, index < labels ? {} : { class: 'figure' }, cell)),
    );
  const body = rows.map((row) => line('td', row));
  const table = element('table', {}, element('thead', {}, line('th', columns)), element('tbody', {}, body));
  return element('section', {}, element('h3', {}, title), element('div', { class: 'scrolls', tabindex: 0 }, table));
}

const STYLE = `
:root {
  color-scheme: light dark;
  --text: #1f2328; --quiet: #59636e; --page: #ffffff; --panel: #f6f8fa; --line: #d1d9e0;
  --mark: #fff1a8; --before: #d3e8fb; --after: #ffd5b8; --alarm: #b34700;
}
@media screen and (prefers-color-scheme: dark) {
  :root {
    --text: #e6edf3; --quiet: #9da7b3; --page: #0d1117; --panel: #161b22; --line: #353d47;
    --mark: #574800; --before: #153e66; --after: #73340a; --alarm: #ffa066;
  }
}
body { margin: 0; background: var(--page); color: var(--text); font: 15px/1.5 system-ui, sans-serif; }
main { max-width: 60rem; margin: auto; padding: 1.5rem 1rem 4rem; overflow-wrap: anywhere; }
h1 { margin: 0.5rem 0; font-size: 1.8rem; }
h2 { margin: 2.2rem 0 0.6rem; padding-bottom: 0.2rem; border-bottom: 1px solid var(--line); font-size: 1.3rem; }
h3 { margin: 1.6rem 0 0.4rem; font-size: 1rem; }
h4 { margin: 0.8rem 0 0.2rem; color: var(--quiet); font-size: 0.8rem; }
.quiet { color: var(--quiet); }
.warning { padding: 0.6rem 0.9rem; border-left: 4px solid var(--alarm); background: var(--panel); font-weight: 600; }
figure { margin: 1.2rem 0; break-inside: avoid; }
svg { display: block; width: 100%; max-width: 52rem; height: auto; }
svg + svg { display: none; }
@media (max-width: 620px) { svg { display: none; } svg + svg { display: block; } }
.scrolls { overflow-x: auto; }
table { border-collapse: collapse; font-size: 0.875rem; font-variant-numeric: tabular-nums; overflow-wrap: normal; }
th, td { padding: 0.3rem 0.7rem; border-bottom: 1px solid var(--line); text-align: left; white-space: nowrap; }
th { background: var(--panel); }
.figure { text-align: right; }
details { margin: 0.8rem 0; padding: 0.7rem 1rem; border: 1px solid var(--line); border-radius: 8px; }
summary { cursor: pointer; }
dl { display: grid; grid-template-columns: max-content minmax(0, 1fr); gap: 0.3rem 1rem; margin: 0.7rem 0 0; }
dt { color: var(--quiet); font-size: 0.875rem; }
dd { margin: 0; overflow: hidden; white-space: pre-wrap; }
.command { padding: 0.15rem 0.4rem; border-radius: 4px; background: var(--panel); user-select: all; }
@media (max-width: 36rem) { dl { display: block; } dd { margin-bottom: 0.5rem; } }
.badge { margin-right: 0.6rem; padding: 0.1rem 0.55rem; border: 1px solid; border-radius: 1rem; font-size: 0.8rem; }
.success { color: var(--alarm); }
.text, ol { margin: 0; padding: 0.5rem 0.7rem; border-radius: 6px; background: var(--panel); }
.text { overflow: hidden; white-space: pre-wrap; }
ol { padding-left: 2.2rem; }
code { font: 0.85rem/1.5 ui-monospace, monospace; }
.pair { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(18rem, 100%), 1fr)); gap: 0 1rem; }
mark, del, ins { border-radius: 3px; color: inherit; print-color-adjust: exact; }
mark { background: var(--mark); }
del { background: var(--before); text-decoration: none; }
ins { background: var(--after); font-weight: 600; text-decoration: none; }
.gap, .flag { margin: 0 0.4rem; padding: 0 0.4rem; font: 0.75rem system-ui, sans-serif; }
.gap { border: 1px dashed var(--quiet); border-radius: 3px; color: var(--quiet); }
.flag { white-space: nowrap; }
@media print { th, td { white-space: normal; } }
`;
