import { InputError } from '../base/errors.ts';
import type { Config } from '../config/schema.ts';
import { type Comparison, changesBetween } from '../gate/compare.ts';
import { reportOf, storedSetOf } from './report.ts';
import { sideOf } from './sides.ts';
import { type StudyOptions, withStudy } from './study.ts';

export interface CompareOptions extends StudyOptions {
  /** A victim's name, a store's folder or a saved JSON report. */
  before: string;
  /** The same. The default is the config's own results. */
  after?: string;
}

/** Compares two sides sample by sample, on the config's attack set, with no model call. */
export function compare(config: Config, { before, after, ...options }: CompareOptions): Promise<Comparison> {
  return withStudy(config, 'plan', options, async (study) => {
    const set = storedSetOf(study);
    const report = await reportOf(study, set);
    const others = { name: config.origin, outcomes: report.outcomes.filter(({ victim }) => victim !== before) };
    if (after === undefined && report.victims.length === 1 && report.victims[0] === before)
      throw new InputError(`${before}: it is the only victim. Add another, or name a saved report or a store.`);
    const later = after === undefined ? others : sideOf(study, report, after);
    const changes = changesBetween(sideOf(study, report, before), later, set.heads(), report.pools);
    return { formatVersion: 1, attackSet: report.attackSet, budget: report.budget, changes };
  });
}
