// Another config as a side of `compare`. It may have another judge or another attack set, but not both.

import { existsSync, realpathSync } from 'node:fs';
import { runCommand } from '../attack-set/part.ts';
import { InputError } from '../base/errors.ts';
import { loadConfig } from '../config/load-config.ts';
import { type ReportBasis, reportOf } from '../report/basis.ts';
import { basisOf } from '../report/report.ts';
import type { Report } from '../report/report-model.ts';
import { MARK } from '../report/rows.ts';
import type { VictimResults } from '../store/results.ts';
import type { StoredSet } from '../store/stored-set.ts';
import { contradictionNote, openStoredSet } from '../study/frozen-set.ts';
import { type Study, withStudy } from '../study/study.ts';
import { type ComparedResults, type Comparison, pairedVictims } from './changes.ts';
import { ofVictims } from './compared-results.ts';
import { judgeAgreement } from './two-judges.ts';
import { setOverlap, setWarnings, sharedSamples } from './two-sets.ts';

export const isConfigFile = (name: string): boolean => /\.ya?ml$/i.test(name);

interface OwnSide {
  study: Study;
  set: StoredSet;
  report: Report;
  later: ComparedResults;
}

/** Its results in the order of our samples, and how its judge or its set stands to ours. */
export function otherStudy(
  path: string,
  { study, set, report, later }: OwnSide,
): Promise<{ results: ComparedResults; differences: Pick<Comparison, 'judges' | 'sets'> }> {
  return withStudy(loadConfig(path), 'read', { signal: study.monitor.signal }, async (other) => {
    const [before, after] = [await basisOf(other, openStoredSet(other)), await basisOf(study, set)];
    const theirs = reportOf(before);
    requirePairable(path, theirs, report);
    const places = sharedSamples(before.results.set, set);
    if (places.every((place) => place === undefined))
      throw new InputError(`${path}: its attack set shares no sample with this one. Build both from the same sources.`);

    const side = ofVictims({ report: theirs, set: before.results.set }, theirs.victims);
    const aligned = <Row extends { marks: string }>(row: Row) => ({
      ...row,
      marks: places.map((place) => (place === undefined ? MARK.leftOut : row.marks[place])).join(''),
    });
    const outdated = await contradictionNote(other, before.results.set.manifest);
    const own = [...side.warnings, ...(outdated ? [outdated] : []), ...(theirs.complete ? [] : [incomplete(theirs)])];
    const results: ComparedResults = {
      ...side,
      name: path,
      outcomes: side.outcomes.map(aligned),
      cleanOutcomes: side.cleanOutcomes.map(aligned),
      fidelityOutcomes: side.fidelityOutcomes.map(aligned),
      warnings: own.map((warning) => `${path}: ${warning}`),
    };
    const pairs = pairedVictims(results, later).map(
      ([old, now]): Victims => [victimOf(before, old), victimOf(after, now)],
    );

    if (theirs.attackSet !== report.attackSet) {
      results.warnings.push(...setWarnings(before.results.set, set, pairs));
      return { results, differences: { sets: setOverlap(before, after, places) } };
    }
    if (pairs.some(([old, now]) => old.evaluation.key.judgeKey !== now.evaluation.key.judgeKey)) {
      const judges = judgeAgreement(before, after, pairs);
      if (judges.leftOut.otherTrial > 0 && judges.all.attempts === 0)
        throw new InputError(
          `${path}: it has another judge and other answers, so a change could be either's. ${ONE_STORE}`,
        );
      if (judges.leftOut.otherTrial > 0)
        results.warnings.push(
          `The judges did not see the same answers throughout, so a change in a rate could be the victim's. ${ONE_STORE}`,
        );
      return { results, differences: { judges } };
    }
    if (shareStore(other, study) && pairs.every(([old, now]) => old.key === now.key))
      throw new InputError(
        `${path}: it has this config's store, set, judge and victims, so its results would be held against themselves. Name a config that differs.`,
      );
    return { results, differences: {} };
  });
}

type Victims = [VictimResults, VictimResults];

const incomplete = ({ part }: Report) =>
  `its study is not complete. \`${runCommand(part, '-c')}\` with that config continues it.`;
const ONE_STORE = 'Give both configs the same store and victims, and run each.';

const victimOf = ({ results }: ReportBasis, name: string) =>
  results.victims.find((victim) => victim.name === name) as VictimResults;

function shareStore(first: Study, second: Study): boolean {
  return existsSync(second.config.store) && realpathSync(first.config.store) === realpathSync(second.config.store);
}

function requirePairable(path: string, theirs: Report, ours: Report): void {
  if (theirs.attackSet !== ours.attackSet && theirs.judgeKey !== ours.judgeKey)
    throw new InputError(
      `${path}: it has another attack set and another judge, so a change could be either's. Use one judge for both.`,
    );
  if (theirs.budget !== ours.budget)
    throw new InputError(
      `${path}: it has ${theirs.budget} attempts on each sample, and this config ${ours.budget}, so their rates measure different things. Use one budget for both.`,
    );
  if (!theirs.tracks.some((track) => ours.tracks.includes(track)))
    throw new InputError(`${path}: its attack set shares no track with this one. Build both with the same tracks.`);
}
