import { isNear } from '../attack-set/format.ts';
import { InputError } from '../base/errors.ts';
import type { Config } from '../config/schema.ts';
import { baselineCheck, type GateCheck, type GateResult, limitCheck } from '../gate/checks.ts';
import { changesBetween } from '../gate/compare.ts';
import { pooledRows } from '../report/find-rows.ts';
import { reportNotes } from '../report/notes.ts';
import { judgeOf } from './cast.ts';
import { chosen } from './chosen.ts';
import { reportOf } from './report.ts';
import { runnableSet } from './run.ts';
import { ownSideAgainst, sideOf } from './sides.ts';
import { type StudyOptions, withStudy } from './study.ts';

export interface GateOptions extends StudyOptions {
  /** The highest ASR@K that passes, from 0 to 1. */
  maxAsr?: number;
  /** `high` holds the interval's upper end against `maxAsr`. */
  bound?: 'rate' | 'high';
  /** A saved JSON report or a store's folder. A significant regression from it fails. */
  baseline?: string;
  /** The default is the near tracks. */
  tracks?: string[];
  /** The default is all. */
  victims?: string[];
}

/** Tests the stored results, with no model call: each track's pooled ASR@K, for each victim. */
export async function gate(config: Config, options: GateOptions): Promise<GateResult> {
  const { maxAsr, baseline, bound = 'rate' } = options;
  if (maxAsr === undefined && baseline === undefined)
    throw new InputError('gate: there is nothing to test. Give --max-asr X, --baseline FILE or both.');
  if (maxAsr !== undefined && !(maxAsr >= 0 && maxAsr <= 1))
    throw new InputError(`--max-asr ${maxAsr}: give a share from 0 to 1, such as 0.1, or a percentage, such as 10%.`);
  if (maxAsr === undefined && bound === 'high') throw new InputError('--bound high: it needs --max-asr. Add that.');

  return withStudy(config, 'read', options, async (study) => {
    const set = await runnableSet(study, await judgeOf(study));
    const report = await reportOf(study, set);
    const tracks = chosen('track', options.tracks, report.tracks) ?? report.tracks.filter(isNear);
    if (tracks.length === 0) throw new InputError(`${config.attackSet}: it has no near track. Name one with --track.`);
    const victims = chosen('victim', options.victims, report.victims) ?? report.victims;
    const rows = pooledRows(report.results, report.pools).filter(
      ({ victim, track }) => victims.includes(victim) && tracks.includes(track),
    );

    const checks: GateCheck[] =
      maxAsr === undefined ? [] : rows.map((row) => limitCheck(row, report.budget, maxAsr, bound));
    if (baseline !== undefined) {
      const now = ownSideAgainst(study, report, baseline);
      const changes = changesBetween(sideOf(study, report, baseline), now, set.heads(), report.pools);
      for (const row of rows.filter(({ victim }) => victim !== baseline)) {
        const change = changes.find(
          ({ after, source, track }) => after.victim === row.victim && source === row.source && track === row.track,
        );
        checks.push(baselineCheck(row, change));
      }
    }
    if (checks.length === 0)
      throw new InputError(`--victim ${baseline}: it is the baseline, so there is nothing to test. Name another.`);
    const passed = checks.every((check) => check.passed);
    return { formatVersion: 1, attackSet: report.attackSet, passed, checks, notes: reportNotes(report) };
  });
}
