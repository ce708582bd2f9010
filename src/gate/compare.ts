import { existsSync } from 'node:fs';
import { poolsOf } from '../attack-set/format.ts';
import { runCommand } from '../attack-set/part.ts';
import { InputError } from '../base/errors.ts';
import { loadConfig } from '../config/load-config.ts';
import type { Config } from '../config/schema.ts';
import { reportFromStore } from '../report/report.ts';
import { contradictionNote, openStoredSet } from '../study/frozen-set.ts';
import { type StudyOptions, withStudy } from '../study/study.ts';
import { type Comparison, changesBetween, fidelityChanges, utilityChanges } from './changes.ts';
import { ownResults, ownResultsAgainst, resultsNamed } from './compared-results.ts';
import { isConfigFile, otherStudy } from './other-study.ts';
import { type Shared, sharedAttacks } from './shared-attacks.ts';

export interface CompareOptions extends StudyOptions {
  /** A victim's name, a store's folder, a saved JSON report, or a config's YAML file. */
  before: string;
  /** The same, but a config only if `before` is one. The default is the config's own results. */
  after?: string;
}

/** Compares two sides sample by sample, on the config's attack set, with no model call. */
export async function compare(config: Config, { before, after, ...options }: CompareOptions): Promise<Comparison> {
  if (after !== undefined && isConfigFile(after)) {
    if (!isConfigFile(before))
      throw new InputError(`${after}: a config as the second side needs one as the first. Name it with -c instead.`);
    return compare(loadConfig(after), { ...options, before });
  }
  return withStudy(config, 'plan', { ...options, needsSet: existsSync(config.store) }, async (study) => {
    const set = openStoredSet(study);
    const report = await reportFromStore(study, set);
    const message = await contradictionNote(study, set.manifest);
    if (message) study.monitor.emit({ type: 'warning', message });
    const incomplete = `This config's study is not complete. \`${runCommand(set.part)}\` continues it.`;
    if (!report.complete) study.monitor.emit({ type: 'warning', message: incomplete });
    if (isConfigFile(before) && after !== undefined && !report.victims.includes(after))
      throw new InputError(`${after}: a config can be held only against a config, or one of this config's victims.`);
    const own = ownResults(study, set, report);
    const later = after === undefined ? ownResultsAgainst(study, own, before) : await resultsNamed(study, own, after);
    const other = isConfigFile(before) ? await otherStudy(before, { study, set, report, later }) : undefined;
    const earlier = other?.results ?? (await resultsNamed(study, own, before));
    // Another config's results come in the order of our samples.
    const shared: Shared = other
      ? { before: earlier, after: later, heads: set.heads(), pools: report.pools, budget: report.budget }
      : sharedAttacks(earlier, later, own.whole.heads(), poolsOf(own.whole.manifest));
    const sides = [shared.before, shared.after, shared.heads, shared.pools] as const;
    return {
      formatVersion: 1,
      attackSet: report.attackSet,
      budget: shared.budget,
      changes: changesBetween(...sides),
      utility: utilityChanges(...sides),
      fidelity: fidelityChanges(...sides),
      ...other?.differences,
      delivery: { before: earlier.delivery, after: later.delivery },
      warnings: [...new Set([...(shared.warning ? [shared.warning] : []), ...earlier.warnings, ...later.warnings])],
    };
  });
}
