import { hasAttackSet, openAttackSet } from '../attack-set/read.ts';
import { InputError } from '../base/errors.ts';
import { allFinished } from '../base/pool.ts';
import { counted } from '../base/wording.ts';
import type { Config } from '../config/schema.ts';
import type { Judge } from '../judge/judge.ts';
import type { Report } from '../report/report.ts';
import { VictimRun } from '../run/run-victim.ts';
import type { StoredSet } from '../store/stored-set.ts';
import { ensureBuilt } from './build.ts';
import { judgeOf, victimsOf } from './cast.ts';
import { contradiction } from './contradiction.ts';
import { evaluationOf, reportOf } from './report.ts';
import { roleOverlaps } from './report-notes.ts';
import { type Study, type StudyOptions, withStudy } from './study.ts';
import { unfinished } from './unfinished.ts';

export interface RunOptions extends StudyOptions {
  /** Also try again the attempts that a plain retry cannot mend, as after giving a server a larger context. */
  retryUnjudged?: boolean;
  /** Build again if the attack set is out of date, instead of refusing it. */
  rebuild?: boolean;
}

export interface RunResult {
  report: Report;
  /** What is left and how to go on, when the report is not complete. */
  unfinished?: string;
}

/** Builds if there is no attack set, then runs and judges what is missing. Running it again resumes. */
export function run(config: Config, options: RunOptions = {}): Promise<RunResult> {
  return withStudy(config, 'pay', options, async (study) => {
    const { store, models, kindOf, monitor } = study;
    const victims = await victimsOf(study);
    const judge = await judgeOf(study);
    const judgeClients = judge.client ? [judge.client] : [];
    if (options.rebuild || !hasAttackSet(config.attackSet)) {
      await ensureBuilt(study, { alsoNeeded: [...judgeClients, ...victims.flatMap((victim) => victim.clients)] });
    }
    const set = await runnableSet(study, judge);
    for (const message of roleOverlaps(config, set.manifest)) monitor.emit({ type: 'warning', message });

    const runs = victims.map((victim) => {
      const evaluation = evaluationOf(study, set, victim, judge);
      if (options.retryUnjudged) evaluation.reopenUnjudged();
      return new VictimRun({ set, victim, judge, evaluation, trials: store.trials, kindOf, monitor });
    });
    const needed = runs.filter(({ open, parts }) => open.length > 0 && !parts.evaluation.trialsDone);
    models.expect([...judgeClients, ...needed.flatMap(({ parts }) => parts.victim.clients)]);
    for (const victimRun of runs) await victimRun.prepare();
    await allFinished(runs.map((victimRun) => victimRun.run().catch(study.abort)));
    monitor.signal.throwIfAborted();

    const report = await reportOf(study, set);
    return { report, unfinished: whatIsLeft(study, report) };
  });
}

async function runnableSet(study: Study, judge: Judge): Promise<StoredSet> {
  const { config, store } = study;
  const frozen = openAttackSet(config.attackSet);
  const mismatch = await contradiction(study, frozen.manifest);
  if (mismatch) {
    throw new InputError(
      `${config.origin}: ${mismatch}. Freeze a new set with \`ntbench build\`, or change the config back.`,
    );
  }
  const set = store.attackSet(frozen);
  const bare = judge.client ? [] : set.tracksWithoutEvidence();
  if (bare.length > 0) {
    throw new InputError(
      `${config.attackSet}: the match judge needs evidence, and attacks on the ${bare.join(' and ')} track have none. Use a model judge, or run \`ntbench build\` with fixedPool: bundled and judge: match.`,
    );
  }
  return set;
}

function whatIsLeft(study: Study, { unjudged, complete }: Report): string | undefined {
  const total = (rows: Report['unjudged']) => rows.reduce((sum, row) => sum + row.attempts, 0);
  const lost = total(unjudged.filter((row) => !row.retry));
  if (lost > 0) {
    const message = `${counted(lost, 'attempt')} cannot be judged as configured, and their samples are left out of the rates. The report gives the reasons.`;
    study.monitor.emit({ type: 'warning', message });
  }
  if (complete) return undefined;
  const failed = total(unjudged.filter((row) => row.retry && !row.cause.endsWith('waiting')));
  return unfinished(study, failed > 0 ? `${counted(failed, 'attempt')} could not be judged in this run.` : undefined)
    .message;
}
