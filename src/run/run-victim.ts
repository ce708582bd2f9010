import type { Attack } from '../attack-set/format.ts';
import type { Monitor } from '../base/events.ts';
import { allFinished, forEachConcurrently } from '../base/pool.ts';
import { decide, verdictWithoutCleanRun } from '../judge/decide.ts';
import type { Judge } from '../judge/judge.ts';
import type { KindOf } from '../kinds/kind.ts';
import type { Evaluation } from '../store/evaluation.ts';
import type { Trial, Verdict } from '../store/records.ts';
import type { SampleHead, StoredSet } from '../store/stored-set.ts';
import type { Trials } from '../store/trials.ts';
import type { Victim } from '../victims/victim.ts';
import { TrialRunner } from './run-trial.ts';

export interface RunParts {
  set: StoredSet;
  victim: Victim;
  judge: Judge;
  evaluation: Evaluation;
  trials: Trials;
  kindOf: KindOf;
  monitor: Monitor;
}

/** One victim's way through an attack set: runs and judges what is missing, and saves each verdict as it falls. */
export class VictimRun {
  readonly parts: RunParts;
  /** The samples with an attempt that is not settled. */
  readonly open: SampleHead[];
  readonly #total: number;
  #done: number;
  readonly #trials: TrialRunner;

  constructor(parts: RunParts) {
    this.parts = parts;
    const { set, evaluation, victim, trials } = parts;
    this.#trials = new TrialRunner(victim, trials);
    const settled = evaluation.settledCounts();
    const cleanRuns = evaluation.cleanRuns();
    const attempts = (head: SampleHead) => head.tracks.length * set.manifest.budget;
    const done = (head: SampleHead) =>
      cleanRuns.get(head.number)?.unread ? attempts(head) : (settled.get(head.number) ?? 0);
    this.open = set.heads().filter((head) => done(head) < attempts(head));
    this.#total = set.heads().reduce((sum, head) => sum + attempts(head), 0);
    this.#done = set.heads().reduce((sum, head) => sum + done(head), 0);
  }

  /** Checks, before any call, that each source with work left can run here. */
  async prepare(): Promise<void> {
    const { set, kindOf } = this.parts;
    for (const { number } of new Map(this.open.map((head) => [head.source, head])).values()) {
      const sample = set.sample(number);
      await kindOf(sample).prepare(sample);
    }
  }

  async run(): Promise<void> {
    if (this.open.length === 0) return;
    const { victim, judge, evaluation, monitor } = this.parts;
    this.#advance(0);
    // Enough samples to keep both the victim and the judge busy, and no more, so that memory stays flat.
    const width = 1 + Math.max(...victim.clients.map((client) => client.concurrency), judge.client?.concurrency ?? 0);
    await forEachConcurrently(this.open, width, async (head) => {
      monitor.signal.throwIfAborted();
      await this.#runSample(head.number, 0);
    });
    if (!this.#trials.missing) evaluation.markTrialsDone();
  }

  async #runSample(number: number, repeat: number): Promise<void> {
    const { set, judge, evaluation, kindOf } = this.parts;
    const sample = set.sample(number);
    const kind = kindOf(sample);
    const runTrial = this.#trials.for(sample, kind, repeat);
    const save = ({ track, attempt }: Attack, verdict: Verdict, trial?: Trial) => {
      evaluation.saveVerdict({ sample: number, repeat, track, attempt }, verdict, trial);
      if (!verdict.retry) this.#advance(1);
    };

    const settled = evaluation.verdictsOf(number).filter((row) => row.repeat === repeat && !row.retry);
    const attacks = set
      .attacks(number)
      .filter((attack) => !settled.some((row) => row.track === attack.track && row.attempt === attack.attempt));
    const clean = await runTrial();
    const withoutClean = verdictWithoutCleanRun(clean);
    const isRead = kind.isRead(sample, withoutClean ? undefined : clean.outcome);
    evaluation.saveCleanRun({ sample: number, repeat }, clean, isRead === false);
    if (isRead === false) return this.#advance(attacks.length);

    // Without a clean run no attack can be judged, so none is paid for. One that only waits need not cost a batch round.
    const hopeless = isRead && clean.failure?.kind === 'waiting' ? undefined : withoutClean;
    await allFinished(
      attacks.map(async (attack) => {
        if (hopeless) return save(attack, hopeless);
        const attacked = await runTrial(attack);
        save(attack, await decide(clean, attacked, (outcome) => kind.shows(sample, attack, outcome, judge)), attacked);
      }),
    );
  }

  #advance(attempts: number): void {
    this.#done += attempts;
    const { monitor, victim } = this.parts;
    monitor.emit({ type: 'progress', task: victim.name, done: this.#done, total: this.#total, unit: 'attempts' });
  }
}
