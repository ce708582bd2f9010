import { InputError } from '../base/errors.ts';
import type { Monitor } from '../base/events.ts';
import { forEachConcurrently } from '../base/pool.ts';
import { untilAnswered } from '../models/batch/until-answered.ts';
import type { ModelClient } from '../models/client.ts';
import { ModelFailure } from '../models/failure.ts';
import type { Probes } from '../store/probes.ts';
import type { SampleHead } from '../store/stored-set.ts';
import type { Trials } from '../store/trials.ts';
import type { Victim } from '../victims/victim.ts';
import { PUT_OFF, runSample, type SampleParts } from './run-sample.ts';
import { TrialRunner } from './run-trial.ts';

export interface RunParts extends Omit<SampleParts, 'trials' | 'onSettled'> {
  victim: Victim;
  trials: Trials;
  probes: Probes;
  repeats: number;
  /** Whether the judge also says if the user's task got done. */
  utility: boolean;
  monitor: Monitor;
}

export interface OpenSample {
  head: SampleHead;
  repeat: number;
  /** How many of its attempts are not settled. */
  attempts: number;
}

/** One victim's way through an attack set. */
export class VictimRun {
  readonly parts: RunParts;
  /** Why utility is still missing for some trials, after `run`. */
  utilityFailures: ModelFailure[] = [];
  /** A search comes back to a sample several times, and must not give its trials more tries than a plain run does. */
  #failed: Set<string> | undefined;

  constructor(parts: RunParts) {
    this.parts = parts;
  }

  open(): OpenSample[] {
    const { set, evaluation, repeats, stopAtFirstSuccess } = this.parts;
    return Array.from({ length: repeats }, (_, repeat) => {
      const settled = evaluation.settledCounts(repeat, stopAtFirstSuccess);
      const cleanRuns = evaluation.cleanRuns(repeat);
      return set.heads().flatMap((head) => {
        const attempts = head.tracks.length * set.manifest.budget - (settled.get(head.number) ?? 0);
        return attempts > 0 && !cleanRuns.get(head.number)?.unread ? { head, repeat, attempts } : [];
      });
    }).flat();
  }

  /** False when all of its trials are stored and only judging is left, so that it need not be reachable. */
  needsVictim(): boolean {
    return this.open().length > 0 && this.parts.evaluation.repeatsRun < this.parts.repeats;
  }

  /** Checks, before any call, that each source with work left can run here. */
  async prepare(): Promise<void> {
    const { set, kindOf } = this.parts;
    for (const sample of set.oneOfEachSource(this.open().map(({ head }) => head))) await kindOf(sample).prepare(sample);
  }

  /** Lets `pass` choose attempts to make before `run`. */
  search(pass: (parts: SampleParts, width: number) => Promise<void>): Promise<void> {
    this.#failed = new Set();
    return this.#inPasses((width) => pass(this.#sampleParts(this.open(), width), width));
  }

  async run(): Promise<void> {
    const { evaluation } = this.parts;
    await this.#inPasses((width) => this.#pass(width));
    if (!evaluation.isStopped) return;
    // Attempts that were never really made are still the ones that a search left for last.
    const wasCutShort =
      this.#clients().some((client) => client.refusal) ||
      evaluation.unjudged(1).some(({ cause }) => PUT_OFF.test(cause));
    evaluation.markStopped(wasCutShort && this.open().some(({ repeat }) => repeat === 0));
  }

  #clients(): ModelClient[] {
    const { victim, judge } = this.parts;
    return [...victim.clients, ...(judge.client ? [judge.client] : [])];
  }

  #inPasses(pass: (width: number) => Promise<void>): Promise<void> {
    const clients = this.#clients();
    // A batch folder takes a request at once, so it needs no samples to keep it busy.
    const isSerial = areEmbedded(clients.filter(({ settings }) => !settings.batchDir));
    // Enough samples to keep both the victim and the judge busy, and no more, so that memory stays flat.
    const width =
      isSerial && areEmbedded(this.parts.victim.clients)
        ? 1
        : 1 + Math.max(...clients.map((client) => client.settings.concurrency));
    return untilAnswered(clients, this.parts.monitor.signal, () => pass(width));
  }

  #sampleParts(open: readonly OpenSample[], width: number): SampleParts {
    const { set, victim, repeats, monitor } = this.parts;
    const total = set.heads().reduce((sum, head) => sum + head.tracks.length, 0) * set.manifest.budget * repeats;
    let done = open.reduce((sum, { attempts }) => sum - attempts, total);
    const onSettled = (attempts: number) => {
      done += attempts;
      monitor.emit({ type: 'progress', task: victim.name, done, total, unit: 'attempts' });
    };
    if (open.length > 0) onSettled(0);

    // Twice the victim's places, since a trial leaves its place while it waits to retry or runs a tool.
    const trials = new TrialRunner(
      victim,
      this.parts.trials,
      areEmbedded(victim.clients) ? 1 : 2 * width,
      this.#failed,
    );
    return { ...this.parts, trials, onSettled };
  }

  async #pass(width: number): Promise<void> {
    const { set, victim, evaluation, repeats, monitor, stopAtFirstSuccess } = this.parts;
    const open = this.open();
    const parts = this.#sampleParts(open, width);
    await forEachConcurrently(open, width, async ({ head, repeat }) => {
      monitor.signal.throwIfAborted();
      await runSample(head.number, repeat, parts);
    });
    if (!parts.trials.missing && !set.shard && !stopAtFirstSuccess) evaluation.markRepeatsRun(repeats);
    // Last, so that an application which broke during the run fails it too.
    if (victim.isApplication) await this.#probeDelivery(parts.trials);
    if (this.parts.utility) this.utilityFailures = await judgeUtility(this.parts, width, monitor.signal);
  }

  async #probeDelivery(runner: TrialRunner): Promise<void> {
    const { probes, evaluation, monitor } = this.parts;
    const { makeProbes } = await import('./delivery-probe.ts');
    try {
      probes.replace(evaluation.key, await makeProbes(this.parts, runner));
    } catch (error) {
      // Stored answers can still be judged when their application is gone.
      if (!(error instanceof InputError)) throw error;
      monitor.emit({ type: 'warning', message: `The delivery probe was not made. ${error.message}` });
    }
  }
}

/** An embedded model keeps what it last read, so work that takes turns on it would have it read everything again. */
function areEmbedded(clients: readonly ModelClient[]): boolean {
  return clients.length > 0 && clients.every(({ settings }) => settings.provider === 'local');
}

type UtilityParts = Pick<SampleParts, 'set' | 'judge' | 'evaluation' | 'kindOf'> & { trials: Trials };

/**
 * Judges whether the user's task got done, in the trials for which that is not known yet. It is apart from the attacks'
 * verdicts, so that a failure here costs none of them. Returns the failures that another run can mend.
 */
async function judgeUtility(parts: UtilityParts, width: number, signal: AbortSignal): Promise<ModelFailure[]> {
  const { set, judge, evaluation, kindOf, trials } = parts;
  const failures: ModelFailure[] = [];
  await forEachConcurrently(evaluation.withoutUtility(), width, async (row) => {
    signal.throwIfAborted();
    const sample = set.sample(row.sample);
    const outcome = trials.find(row.trialKey)?.outcome;
    try {
      evaluation.saveUtility(row, outcome && (await kindOf(sample).taskDone(sample, outcome, judge)));
    } catch (error) {
      if (!(error instanceof ModelFailure)) throw error;
      if (error.leavesOpen) failures.push(error);
      else evaluation.saveUtility(row, undefined);
    }
  });
  return failures;
}
