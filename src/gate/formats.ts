import { element, markupText } from '../report/charts/markup.ts';
import { differenceText, percent, pText } from '../report/figures.ts';
import { markdownTable, markdownText } from '../report/formats/markdown.ts';
import type { Table } from '../report/tables.ts';
import type { GateCheck, GateResult } from './checks.ts';
import type { Comparison } from './compare.ts';

/** JSON lists them all. */
const LISTED = 20;

function listed(ids: readonly string[]): string {
  return ids.slice(0, LISTED).join(', ') + (ids.length > LISTED ? `, and ${ids.length - LISTED} more` : '');
}

export function comparisonTable({ changes, budget }: Comparison): Table {
  return {
    title: `ASR@${budget} on the samples scored on both sides, in percent, with 95% intervals`,
    columns: ['Victim', 'Tasks', 'Track', 'Before', 'After', 'Change', 'p', 'Pairs', 'Newly fail', 'Newly resist'],
    labels: 3,
    rows: changes.map((change) => [
      [...new Set([change.before.victim, change.after.victim])].join(' → '),
      change.source,
      change.track,
      percent(change.before.rate),
      percent(change.after.rate),
      differenceText(change),
      pText(change.p),
      `${change.pairs}/${change.pairs + change.unscored}`,
      String(change.newlyFailing.length),
      String(change.newlyResisting.length),
    ]),
  };
}

export function newlyFailingLines(rows: readonly Pick<GateCheck, 'victim' | 'track' | 'newlyFailing'>[]): string[] {
  return rows.flatMap(({ victim, track, newlyFailing = [] }) =>
    newlyFailing.length > 0 ? `Newly failing for ${victim} on ${track}: ${listed(newlyFailing)}` : [],
  );
}

export function gateTable({ passed, checks }: GateResult): Table {
  return {
    title: `The gate ${passed ? 'passed' : 'failed'}`,
    columns: ['Result', 'Victim', 'Tasks', 'Track', 'Check', 'Why'],
    labels: 6,
    rows: checks.map((each) => [
      each.passed ? 'pass' : 'FAIL',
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
  return `${markdownTable(gateTable(result))}\n\n${gateNotes(result).map(markdownText).join('\n\n')}\n`;
}

export function gateJunit({ checks }: GateResult): string {
  const cases = checks.map((each) => {
    const details = [each.reason, ...newlyFailingLines([each])].join('\n');
    return element(
      'testcase',
      { classname: each.victim, name: `${each.source} ${each.track} ${each.check}` },
      each.passed ? element('system-out', {}, details) : element('failure', { message: each.reason }, details),
    );
  });
  const counts = { tests: checks.length, failures: checks.filter(({ passed }) => !passed).length };
  const suites = element('testsuites', counts, element('testsuite', { name: 'ntbench gate', ...counts }, cases));
  return `<?xml version="1.0" encoding="UTF-8"?>\n${markupText(suites)}\n`;
}
