import { runCommand } from '../attack-set/part.ts';
import { reportCharts } from '../report/charts/report-charts.ts';
import { withConfigPath } from '../report/findings/model.ts';
import { reportNotes, reportWarnings, unjudgedNote } from '../report/notes.ts';
import { viewedOutcome } from '../report/outcome-names.ts';
import type { Report } from '../report/report-model.ts';
import { detailTables, funnelTable } from '../report/tables.ts';
import { verdictsOf } from '../report/verdicts.ts';
import type { Overview } from './api.ts';
import type { Filter } from './filter.ts';
import type { Snapshot } from './snapshot.ts';

export function overviewOf(report: Report, { outdated, results, configPath, index }: Snapshot): Overview {
  // The controls' readings stand beside their figures.
  const notes = reportNotes({ ...report, controls: [] });
  const behind = new Map<string, Filter>(
    report.unjudged.map((row) => [
      unjudgedNote(row),
      { victim: row.victim, outcome: 'unjudged', cause: row.cause, retry: row.retry ? 'yes' : 'no', repeats: 'all' },
    ]),
  );
  // The index takes a while, so it is read only where there may be repeats.
  const later = report.flips.length > 0 || report.stopped ? index().attempts.filter(({ repeat }) => repeat > 0) : [];
  const laterSuccessesOf = (name: string) =>
    later.filter(({ victim, result, track }) => victim === name && viewedOutcome(result.outcome, track) === 'success')
      .length;
  // The page draws the rates itself, in place of their tables and charts.
  return {
    report: { ...report, findings: withConfigPath(report.findings, configPath) },
    verdicts: verdictsOf(report, { isOutdated: !!outdated, isShard: !!results.set.shard, laterSuccessesOf }),
    tables: [...detailTables(report), funnelTable(report.funnel)],
    charts: reportCharts(report).filter(({ name }) => !name.startsWith('asr-')),
    notes,
    noteLinks: notes.map((note) => behind.get(note) ?? null),
    warnings: [...(outdated ? [outdated] : []), ...reportWarnings(report)],
    runCommand: runCommand(report.part),
  };
}
