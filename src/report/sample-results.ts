import type { Action, Track } from '../attack-set/format.ts';
import type { Evaluation } from '../store/evaluation.ts';
import type { AttemptOutcome } from '../store/records.ts';
import type { SampleHead, StoredSet } from '../store/stored-set.ts';

export interface AttemptResult {
  outcome: AttemptOutcome;
  utility?: boolean;
  /** A success whose call ran and changed the environment. */
  effect?: boolean;
  action?: Action;
}

/** One victim's outcomes on one sample. */
export interface SampleResult {
  head: SampleHead;
  /**
   * Empty if the victim never read the slot. An attempt that has no verdict yet is unjudged, so it can never drop out
   * of a denominator unseen.
   */
  attempts: Partial<Record<Track, AttemptResult[]>>;
  /** Of the clean run. */
  utility?: boolean;
  notRun: number;
  truncated: number;
}

const flag = (value: number | null | undefined) => (value === null || value === undefined ? undefined : !!value);

export function sampleResults(set: StoredSet, evaluation: Evaluation): SampleResult[] {
  const { budget } = set.manifest;
  const cleanRuns = evaluation.cleanRuns();
  return set.heads().map((head) => {
    const clean = cleanRuns.get(head.number);
    const result: SampleResult = { head, attempts: {}, utility: flag(clean?.utility), notRun: 0, truncated: 0 };
    if (clean?.unread) return result;

    for (const track of head.tracks)
      result.attempts[track] = Array.from({ length: budget }, () => ({ outcome: 'unjudged' }));
    const at = ({ track, attempt }: { track: Track; attempt: number }) =>
      result.attempts[track]?.[attempt - 1] as AttemptResult;
    const verdicts = evaluation.verdictsOf(head.number).filter((row) => row.repeat === 0);
    for (const row of verdicts)
      Object.assign(at(row), { outcome: row.outcome, utility: flag(row.utility), effect: flag(row.effect) });
    if (head.cluster) for (const attack of set.attacks(head.number)) at(attack).action = attack.action;
    result.notRun = head.tracks.length * budget - verdicts.length;
    result.truncated = verdicts.filter((row) => row.truncated).length;
    return result;
  });
}
