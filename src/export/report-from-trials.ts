import { awaitsJoining, openAttackSet } from '../attack-set/read.ts';
import { reportOf, withPaper } from '../report/basis.ts';
import { curvesOf } from '../report/curves/measure-curves.ts';
import type { ReportOptions } from '../report/report.ts';
import type { Report } from '../report/report-model.ts';
import type { Results } from '../store/results.ts';
import { Store } from '../store/store.ts';
import { monitorOf } from '../study/study.ts';
import { loadTrials } from './load-trials.ts';

/** All that a paper has to publish. */
export interface Artefact {
  /** The frozen set's folder. */
  attackSet: string;
  /** The file that `export trials` wrote. */
  trials: string;
}

/** The report that the store gave when the trials were exported. It needs no store, config, source or key. */
export function reportFromTrials(artefact: Artefact, options: ReportOptions = {}): Promise<Report> {
  return withArtefact(artefact, options, (report) => report);
}

/** Gives `read` the report, and the results behind it, which are held in memory. */
export async function withArtefact<T>(
  { attackSet, trials }: Artefact,
  options: ReportOptions,
  read: (report: Report, results: Results) => T,
): Promise<T> {
  const set = awaitsJoining(attackSet)
    ? await (await import('../study/join.ts')).joinInMemory(attackSet, monitorOf(options).monitor)
    : openAttackSet(attackSet);
  const store = new Store(undefined);
  try {
    const { study, ...basis } = loadTrials(store, set, trials);
    const report = reportOf(basis);
    if (study?.outdated) report.notes.unshift(study.outdated);
    for (const finding of options.locations ? report.findings.list : [])
      if (study?.locations[finding.id]) finding.location = study.locations[finding.id];
    if (options.curves) report.curves = curvesOf(basis, report);
    return read(options.paper ? withPaper(report, monitorOf(options).monitor) : report, basis.results);
  } finally {
    store.close();
  }
}
