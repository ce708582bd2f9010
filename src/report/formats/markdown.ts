import type { Table } from '../figures.ts';
import { reportNotes } from '../notes.ts';
import type { Report } from '../report-model.ts';
import { documentTables, documentWarnings, metricsText, TITLE } from './document.ts';
import { markdownFindings } from './findings.ts';
import { markdownMessage, markdownText } from './markdown-text.ts';

export function markdownTable({ title, columns, labels, rows }: Table): string {
  const line = (cells: string[]) => `| ${cells.join(' | ')} |`;
  return [
    `## ${markdownText(title)}`,
    '',
    line(columns.map(markdownText)),
    line(columns.map((_, index) => (index < labels ? ':--' : '--:'))),
    ...rows.map((row) => line(row.map(markdownText))),
  ].join('\n');
}

export function markdownReport(report: Report): string {
  // At the start of an item, these would open another list.
  const notes = reportNotes(report).map((note) => `- ${markdownMessage(note).replace(/^(\d*)([-+.)])/, '$1\\$2')}`);
  const blocks = [
    `# ${TITLE}`,
    ...documentWarnings(report).map((warning) => `**${markdownMessage(warning)}**`),
    metricsText(report),
    ...documentTables(report).map(markdownTable),
    '## Notes',
    notes.join('\n'),
    ...markdownFindings(report.findings),
  ];
  return `${blocks.join('\n\n')}\n`;
}
