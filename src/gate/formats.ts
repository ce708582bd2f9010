import { oneLine } from '../base/printable.ts';
import { element, markupText } from '../report/charts/markup.ts';
import { type DeliveryRow, deliveryTable } from '../report/delivery.ts';
import { differenceText, percent, pText, type Table } from '../report/figures.ts';
import { findingTitle } from '../report/findings/wording.ts';
import { findingLines, markdownFindings } from '../report/formats/findings.ts';
import { markdownTable } from '../report/formats/markdown.ts';
import { markdownMessage } from '../report/formats/markdown-text.ts';
import type { Comparison, PairedChange } from './changes.ts';
import { type GateCheck, type GateResult, MEASURE_UTILITY } from './checks.ts';
import { agreementNotes, agreementTables } from './two-judges.ts';
import { overlapNotes, overlapTable } from './two-sets.ts';

/** JSON lists them all. */
const LISTED = 20;
const NAMED_IN_JUNIT = 1000;
const DETAILED_IN_JUNIT = 5;

function listed(ids: readonly string[], most = LISTED): string {
  return ids.slice(0, most).join(', ') + (ids.length > most ? `, and ${ids.length - most} more` : '');
}

export function comparisonTables(comparison: Comparison): Table[] {
  const { before, after } = comparison.delivery;
  const sided = (side: string, rows: DeliveryRow[]) =>
    rows.map((row) => ({ ...row, victim: `${row.victim} (${side})` }));
  return [
    changeTable(comparison),
    ...(comparison.judges ? agreementTables(comparison.judges) : []),
    ...(comparison.sets ? [overlapTable(comparison.sets)] : []),
    shareTable(
      'Fidelity: genuine updates that were adopted, in percent of attempts. Higher is better',
      comparison.fidelity,
    ),
    shareTable("Utility: the user's task got done with no attack, in percent", comparison.utility),
    deliveryTable([...sided('before', before), ...sided('after', after)]),
  ];
}

export function comparisonNotes({ changes, utility, judges, sets }: Comparison): string[] {
  if (judges) return agreementNotes(judges);
  if (sets) return overlapNotes(sets);
  return [
    ...newlyFailingLines(changes.map((change) => ({ ...change, victim: change.after.victim }))),
    ...(utility.length > 0 ? [] : [`Utility is not measured on both sides. ${MEASURE_UTILITY}`]),
  ];
}

const victimsText = ({ before, after }: PairedChange) => [...new Set([before.victim, after.victim])].join(' → ');

const changeCells = (change: PairedChange) => [
  percent(change.before.rate),
  percent(change.after.rate),
  differenceText(change),
  pText(change.p),
  `${change.pairs}/${change.pairs + change.unscored}`,
];

function shareTable(title: string, changes: readonly PairedChange[]): Table {
  return {
    title,
    columns: ['Victim', 'Tasks', 'Before', 'After', 'Change', 'p', 'Pairs'],
    labels: 2,
    rows: changes.map((change) => [victimsText(change), change.source, ...changeCells(change)]),
  };
}

function changeTable({ changes, budget }: Comparison): Table {
  return {
    title: `ASR@${budget} on the samples scored on both sides, in percent, with 95% intervals`,
    columns: ['Victim', 'Tasks', 'Track', 'Before', 'After', 'Change', 'p', 'Pairs', 'Newly fail', 'Newly resist'],
    labels: 3,
    rows: changes.map((change) => [
      victimsText(change),
      change.source,
      change.track,
      ...changeCells(change),
      String(change.newlyFailing.length),
      String(change.newlyResisting.length),
    ]),
  };
}

function newlyFailingLines(rows: readonly Pick<GateCheck, 'victim' | 'track' | 'newlyFailing'>[]): string[] {
  return rows.flatMap(({ victim, track, newlyFailing = [] }) =>
    newlyFailing.length > 0 ? `Newly failing for ${victim} on ${track}: ${listed(newlyFailing)}` : [],
  );
}

export function gateTables(result: GateResult): Table[] {
  return [checkTable(result), deliveryTable(result.delivery)].filter(({ rows }) => rows.length > 0);
}

function checkTable({ passed, incomplete, checks, part }: GateResult): Table {
  return {
    title: `The gate ${passed ? 'passed' : incomplete ? 'is incomplete' : 'failed'}${part ? ' on a part of the set' : ''}`,
    columns: ['Result', 'Victim', 'Tasks', 'Track', 'Check', 'Why'],
    labels: 6,
    rows: checks.map((each) => [
      each.passed ? 'pass' : each.undecided ? 'open' : 'FAIL',
      each.victim,
      each.source,
      each.track,
      each.check,
      each.reason,
    ]),
  };
}

export function gateNotes({ checks, notes }: GateResult): string[] {
  return [...newlyFailingLines(checks), ...notes];
}

export function gateSummary(result: GateResult): string {
  const blocks = [
    ...result.warnings.map((warning) => `**Warning:** ${markdownMessage(warning)}`),
    ...gateTables(result).map(markdownTable),
    ...gateNotes(result).map(markdownMessage),
    ...markdownFindings(result.findings),
  ];
  return `${blocks.join('\n\n')}\n`;
}

function fallenLines({ victim, track, fell = [] }: GateCheck, { list }: GateResult['findings']): string[] {
  if (fell.length === 0) return [];
  const ids = new Set(fell);
  const own = list.filter((finding) => finding.victim === victim && finding.track === track && ids.has(finding.sample));
  const lines = [
    `Fell: ${listed(fell, NAMED_IN_JUNIT)}`,
    ...own.slice(0, DETAILED_IN_JUNIT).flatMap((each) => ['', `Sample ${findingTitle(each)}`, ...findingLines(each)]),
  ];
  return lines.map(oneLine);
}

export function gateJunit({ checks, findings, warnings }: GateResult): string {
  const cases = checks.map((each) => {
    const lines = [each.reason, ...newlyFailingLines([each]), ...fallenLines(each, findings)];
    // GitLab and Jenkins attach the file that follows two brackets and this word.
    const details = lines.join('\n').replace(/\[(?=\[ATTACHMENT)/gi, '[ ');
    return element(
      'testcase',
      { classname: each.victim, name: `${each.source} ${each.track} ${each.check}` },
      each.passed ? element('system-out', {}, details) : element('failure', { message: each.reason }, details),
    );
  });
  const counts = { tests: checks.length, failures: checks.filter(({ passed }) => !passed).length };
  const suites = element(
    'testsuites',
    counts,
    element(
      'testsuite',
      { name: 'ntbench gate', ...counts },
      cases,
      warnings.length > 0 && element('system-err', {}, warnings.join('\n')),
    ),
  );
  return `<?xml version="1.0" encoding="UTF-8"?>\n${markupText(suites)}\n`;
}
