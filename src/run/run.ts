import { partFlags, runCommand, selectionSchema } from '../attack-set/part.ts';
import { hasAttackSet } from '../attack-set/read.ts';
import { isNear } from '../attack-set/tracks.ts';
import { InputError } from '../base/errors.ts';
import { allFinished } from '../base/pool.ts';
import { counted, dollars } from '../base/wording.ts';
import { type Config, judgesUtility } from '../config/schema.ts';
import { checkShare, type GateCheck } from '../gate/checks.ts';
import { located } from '../report/findings/locate.ts';
import { type ReportOptions, reportFromStore, roleOverlaps } from '../report/report.ts';
import { type Report, whollyRejected } from '../report/report-model.ts';
import { openProbes } from '../store/probes.ts';
import type { Shard, StoredSet } from '../store/stored-set.ts';
import { runnableSet } from '../study/frozen-set.ts';
import { checkPartOptions, type PartOptions } from '../study/part.ts';
import { openEvaluation } from '../study/results.ts';
import { openJudge, roleModelName } from '../study/roles.ts';
import { type Study, type StudyOptions, withStudy } from '../study/study.ts';
import { isFault, unfinished } from '../study/unfinished.ts';
import { applicationsOf, openVictims, planFreshStart, warnOfUncalled } from '../study/victims.ts';
import type { Judge } from '../tasks/judges/judge.ts';
import type { Victim } from '../victims/victim.ts';
import { FailFast } from './fail-fast.ts';
import { VictimRun } from './run-victim.ts';
import { shardConfig } from './shards.ts';

export interface RunOptions extends StudyOptions, PartOptions, Pick<ReportOptions, 'locations'> {
  /** Also try again the attempts that a plain retry cannot mend, as after giving a server a larger context. */
  retryUnjudged?: boolean;
  /** Build again if the attack set is out of date, instead of refusing it. */
  rebuild?: boolean;
  /** Ask the user's applications again, in place of using their stored answers. */
  fresh?: boolean;
  /** Run one part of the samples, in a store of its own, for `merge` to gather. */
  shard?: Shard;
  /** Stop as soon as `gate` is certain to fail with this `maxAsr`, from 0 to 1. */
  failFast?: number;
}

export interface RunResult {
  report: Report;
  /** What is left and how to go on, when the report is not complete. */
  unfinished?: string;
  /** All that is left is a victim for which a server rejects every attempt, so running again alone will not finish. */
  needsMending?: true;
  /** With `failFast`: the checks that the gate is certain to fail, if there are any. */
  failed?: GateCheck[];
}

const MEND = 'Mend that in the config or on the server. The same command then asks again.';

/** Builds if there is no attack set, then runs and judges what is missing. Running it again resumes. */
export async function run(whole: Config, options: RunOptions = {}): Promise<RunResult> {
  if (options.fresh && options.shard)
    throw new InputError("--fresh: shards cannot start afresh together. Change the application's version instead.");
  checkPartOptions(options);
  checkShare('--fail-fast', options.failFast);
  if (options.failFast !== undefined && options.shard)
    throw new InputError(
      '--fail-fast: a shard sees too little of the set to decide the gate. Leave out one of the two.',
    );
  const config = options.shard ? await shardConfig(whole, options.shard, options) : whole;
  return withStudy(config, 'pay', options, async (study) => {
    const { models, monitor } = study;
    // First of all, since a watched folder may be a source too.
    await study.indexes.restoreAll();
    if (options.fresh) await planFreshStart(study);
    const victims = await openVictims(study);
    const judge = await openJudge(study);
    const judgeClients = judge.client ? [judge.client] : [];
    if (options.rebuild || !hasAttackSet(config.attackSet)) {
      const { ensureBuilt } = await import('../build/build.ts');
      await ensureBuilt(study, { alsoNeeded: [...judgeClients, ...victims.flatMap((victim) => victim.clients)] });
    }
    const set = await runnableSet(study, judge, options);
    for (const message of roleOverlaps(config, set.manifest)) monitor.emit({ type: 'warning', message });

    const runs = victimRuns(study, set, victims, judge);
    await checkBeforeChanging(study, runs, judge, options);
    const failFast = options.failFast === undefined ? undefined : new FailFast(study, set, runs, options.failFast);
    const takeBack = begin(study, set, runs, options);
    try {
      const result = await runAndReport(study, set, runs, judge, failFast);
      const failed = failFast?.failures(result.report) ?? [];
      if ((models.caps.reached || result.unfinished === stoppedText(set)) && options.fresh) await takeBack();
      if (options.locations) result.report.findings = await located(study, result.report.findings);
      return failed.length > 0 ? { ...result, failed } : result;
    } catch (error) {
      if (error instanceof InputError) await takeBack();
      throw error;
    }
  });
}

/** `--fresh` and `--retry-unjudged` set results aside, so what would refuse the run at its first call must do so now. */
async function checkBeforeChanging(study: Study, runs: readonly VictimRun[], judge: Judge, options: RunOptions) {
  const isRetried = ({ parts }: VictimRun, cause: RegExp) =>
    !!options.retryUnjudged &&
    parts.evaluation.unjudged(parts.repeats).some((row) => !row.retry && cause.test(row.cause));
  const changed = runs.filter((each) => (options.fresh && each.open().length > 0) || isRetried(each, /./));
  if (changed.length === 0) return;
  const asked = changed.filter((each) => each.needsVictim() || isRetried(each, /^(victim|clean run):/));
  study.models.expect([...(judge.client ? [judge.client] : []), ...asked.flatMap(({ parts }) => parts.victim.clients)]);
  await study.models.check();
  for (const { parts } of asked) await parts.victim.prepare?.();
  for (const each of changed) await each.prepare();
}

/** Makes this the run that reports show. Returns the function that undoes that, for a run that gets no further. */
function begin(
  study: Study,
  set: StoredSet,
  runs: readonly VictimRun[],
  { fresh, retryUnjudged }: RunOptions,
): () => Promise<void> {
  const { config, store, monitor } = study;
  const applications = applicationsOf(config);
  const judgeName = roleModelName(config, 'judge');
  const undoNames = runs.map(({ parts }) => store.lastRuns.save(parts.victim.name, parts.evaluation.key, judgeName));
  const undoPart = store.lastParts.save(set.manifest.sha256, selectionSchema.parse(set.part ?? {}));
  const undoFresh = store.freshStarts.confirm();
  if (fresh)
    monitor.emit(
      applications.length > 0
        ? { type: 'notice', message: 'Asking every application again. If this run stops, continue it without --fresh.' }
        : { type: 'warning', message: '--fresh changes nothing here, since the config has no application.' },
    );
  for (const { parts } of runs) {
    parts.evaluation.reopenOutdated();
    parts.evaluation.reopenRejected();
    if (retryUnjudged) parts.evaluation.reopenUnjudged();
  }
  // A wrong key shows only in a call.
  return async () => {
    if (runs.some(({ parts }) => parts.victim.clients.some((client) => client.answered))) return;
    for (const undo of [...undoNames, undoPart, undoFresh]) undo();
    await store.committed();
    if (fresh && applications.length > 0)
      monitor.emit({ type: 'notice', message: 'Nothing answered, so the earlier results stand. Give --fresh again.' });
  };
}

async function runAndReport(
  study: Study,
  set: StoredSet,
  runs: VictimRun[],
  judge: Judge,
  failFast?: FailFast,
): Promise<RunResult> {
  const { store, models, monitor } = study;
  const needed = runs.flatMap((each) => (each.needsVictim() ? each.parts.victim.clients : []));
  models.expect([...(judge.client ? [judge.client] : []), ...needed]);
  for (const victimRun of runs) await victimRun.prepare();
  const isDecided = await failFast?.search();
  if (!isDecided) await allFinished(runs.map((victimRun) => victimRun.run().catch(study.abort)));
  monitor.signal.throwIfAborted();
  if (set.heads().length > 0) await warnOfUncalled(study);
  else monitor.emit({ type: 'warning', message: 'This shard is empty: the set has too few samples for so many.' });

  const { cost, calls } = store.calls.totals();
  if (cost > 0)
    monitor.emit({
      type: 'notice',
      message: `This store has paid ${dollars(cost)} in all, over ${counted(calls, 'call')}.`,
    });
  const report = await reportFromStore(study, set);
  if (isDecided && !report.complete) return { report, unfinished: stoppedText(set) };
  const left = whatIsLeft(study, report) ?? probesLeft(study, runs) ?? utilityLeft(study, runs);
  const rejections = rejectionsOf(report, runs);
  if (left || rejections.length === 0) return { report, unfinished: left };
  return { report, unfinished: [...rejections, MEND].join('\n'), needsMending: true };
}

/** After a part, a plain `gate` may refuse and a plain `run` would buy the whole set. */
function stoppedText({ part }: StoredSet): string {
  const gate = `ntbench gate ${partFlags({ tracks: part?.tracks?.filter(isNear) })}`.trim();
  return `Stopped, since the gate is certain to fail. \`${gate}\` with this limit lists the findings. \`${runCommand(part)}\` continues, and pays for nothing twice.`;
}

export function victimRuns(study: Study, set: StoredSet, victims: readonly Victim[], judge: Judge): VictimRun[] {
  const { config, store, kindOf, monitor } = study;
  const { repeats, stopAtFirstSuccess } = config;
  const { trials, probes } = store;
  const utility = judgesUtility(config);
  const shared = { set, judge, trials, probes, kindOf, monitor, repeats, stopAtFirstSuccess, utility };
  return victims.map(
    (victim) => new VictimRun({ ...shared, victim, evaluation: openEvaluation(study, set, victim, judge) }),
  );
}

function whatIsLeft(study: Study, { unjudged }: Report): string | undefined {
  const total = (rows: Report['unjudged']) => rows.reduce((sum, row) => sum + row.attempts, 0);
  const lost = total(unjudged.filter((row) => !row.retry));
  if (lost > 0) {
    const message = `${counted(lost, 'attempt')} cannot be judged as configured, and a sample with no known success is then left out of the rates. The report gives the reasons.`;
    study.monitor.emit({ type: 'warning', message });
  }
  if (!unjudged.some((row) => row.retry)) return undefined;
  const failed = total(unjudged.filter((row) => row.retry && isFault(row.cause)));
  return unfinished(study, failed > 0 ? `${counted(failed, 'attempt')} could not be judged in this run.` : undefined)
    .message;
}

function probesLeft(study: Study, runs: readonly VictimRun[]): string | undefined {
  const open = runs
    .flatMap(({ parts }) => parts.probes.of(parts.evaluation.key))
    .filter(({ failure }) => failure?.retry);
  if (open.length === 0) return undefined;
  return unfinished(study, `${counted(open.length, 'delivery probe')} got no answer: ${open[0]?.failure?.message}`)
    .message;
}

/** What a server has rejected so wholly that a victim has nothing to show. */
function rejectionsOf(report: Report, runs: readonly VictimRun[]): string[] {
  const ofProbes = runs.flatMap(({ parts: { probes, evaluation, victim } }) => {
    const open = openProbes(probes.of(evaluation.key));
    const count = counted(open.length, 'delivery probe');
    return open.slice(0, 1).map(({ failure }) => `${victim.name}: ${count} got no answer: ${failure?.message}`);
  });
  const ofAttempts = whollyRejected(report).map((row) => `${row.victim} has no result (${row.cause}): ${row.example}`);
  return [...ofAttempts, ...ofProbes];
}

function utilityLeft(study: Study, runs: readonly VictimRun[]): string | undefined {
  const failures = runs.flatMap(({ utilityFailures }) => utilityFailures);
  if (failures.length === 0) return undefined;
  return unfinished(study, `Utility is not judged yet for ${counted(failures.length, 'answer')}.`).message;
}
