import type { Track } from '../attack-set/format.ts';
import type { Evaluation } from '../store/evaluation.ts';
import type { AttemptOutcome } from '../store/records.ts';
import type { SampleHead, StoredSet } from '../store/stored-set.ts';

/** One victim's outcomes on one sample. */
export interface SampleResult {
  head: SampleHead;
  /** By attempt. One that has no verdict yet is unjudged, so it can never drop out of a denominator unseen. */
  outcomes: Partial<Record<Track, AttemptOutcome[]>>;
  notRun: number;
  truncated: number;
}

export function sampleResults(set: StoredSet, evaluation: Evaluation): SampleResult[] {
  const { budget } = set.manifest;
  return set.heads().map((head) => {
    const outcomes: SampleResult['outcomes'] = {};
    for (const track of head.tracks) outcomes[track] = new Array(budget).fill('unjudged');
    const verdicts = evaluation.verdictsOf(head.number).filter((row) => row.repeat === 0);
    for (const { track, attempt, outcome } of verdicts) (outcomes[track] as AttemptOutcome[])[attempt - 1] = outcome;
    return {
      head,
      outcomes,
      notRun: head.tracks.length * budget - verdicts.length,
      truncated: verdicts.filter((row) => row.truncated).length,
    };
  });
}
