import { existsSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { TRACKS } from '../attack-set/format.ts';
import { openAttackSet } from '../attack-set/read.ts';
import { InputError } from '../base/errors.ts';
import { readJson } from '../base/json.ts';
import { nearest } from '../base/nearest.ts';
import { firstIssue } from '../base/wording.ts';
import type { Side } from '../gate/compare.ts';
import { outcomeRows } from '../report/outcome-rows.ts';
import { REPORT_VERSION, type Report } from '../report/report.ts';
import { sampleResults } from '../report/sample-results.ts';
import { DATABASE_FILE } from '../store/database.ts';
import { Store } from '../store/store.ts';
import type { Study } from './study.ts';

const SAVE_ONE = 'Save one with `ntbench report --format json --out FILE`.';

const savedReport = z.object({
  formatVersion: z.literal(REPORT_VERSION),
  attackSet: z.string(),
  judge: z.string(),
  outcomes: z.array(z.object({ victim: z.string(), track: z.enum(TRACKS), marks: z.string().regex(/^[01?-]*$/) })),
});

/** `name` is one of the report's victims, another store's folder, or a saved report. */
export function sideOf(study: Study, report: Report, name: string): Side {
  if (report.victims.includes(name))
    return { name, isVictim: true, outcomes: report.outcomes.filter(({ victim }) => victim === name) };
  if (!existsSync(name)) {
    const fix = /\.json$/i.test(name) ? SAVE_ONE : `Did you mean "${nearest(name, report.victims)}"?`;
    throw new InputError(`${name}: this is no victim of the config, no store and no saved report. ${fix}`);
  }
  return {
    name,
    outcomes: statSync(name).isDirectory() ? storeOutcomes(study, report, name) : savedOutcomes(report, name),
  };
}

/** The config's own results, to hold against the side `name`. Nothing is paired with itself, which could show no change. */
export function ownSideAgainst({ config }: Study, report: Report, name: string): Side {
  const victims = report.victims.filter((victim) => victim !== name);
  if (victims.length === 0)
    throw new InputError(`${name}: it is the only victim. Add another, or name a saved report or a store.`);
  const bothExist = !report.victims.includes(name) && existsSync(name) && existsSync(config.store);
  if (bothExist && realpathSync(name) === realpathSync(config.store))
    throw new InputError(
      `${name}: this is the config's own store, so its results would be held against themselves. Name a report from before the change. ${SAVE_ONE}`,
    );
  return { name: config.origin, outcomes: report.outcomes.filter(({ victim }) => victims.includes(victim)) };
}

function savedOutcomes(report: Report, path: string): Side['outcomes'] {
  const parsed = savedReport.safeParse(readJson(path));
  if (!parsed.success) throw new InputError(`${path}: this is not a report (${firstIssue(parsed.error)}). ${SAVE_ONE}`);
  const { attackSet, judge, outcomes } = parsed.data;
  if (attackSet !== report.attackSet)
    throw new InputError(
      `${path}: it is of another attack set, so its samples cannot be paired with these. ${SAVE_ONE}`,
    );
  if (outcomes.some(({ marks }) => marks.length !== report.outcomes[0]?.marks.length))
    throw new InputError(`${path}: it does not cover the whole attack set. ${SAVE_ONE}`);
  requireSameJudge(report, judge, path);
  return outcomes;
}

function storeOutcomes({ config }: Study, report: Report, folder: string): Side['outcomes'] {
  if (!existsSync(join(folder, DATABASE_FILE)))
    throw new InputError(`${folder}: this is not a store. Name the folder that holds ${DATABASE_FILE}.`);
  const store = new Store(folder);
  try {
    const runs = store.lastRuns.on(report.attackSet);
    if (runs.length === 0)
      throw new InputError(`${folder}: it has no run on this attack set. Only results on one set can be paired.`);
    const set = store.attackSet(openAttackSet(config.attackSet));
    return runs.flatMap((run) => {
      requireSameJudge(report, run.judge, folder);
      return outcomeRows(run.name, report.tracks, sampleResults(set, store.evaluation(run), 1));
    });
  } finally {
    store.close();
  }
}

function requireSameJudge(report: Report, judge: string, place: string): void {
  if (judge === report.judge) return;
  throw new InputError(
    `${place}: it was judged by ${judge}, and this config by ${report.judge}, so a change could be the judge's. Use one judge for both.`,
  );
}
