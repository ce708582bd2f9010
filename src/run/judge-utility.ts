import { forEachConcurrently } from '../base/pool.ts';
import { ModelFailure } from '../models/failure.ts';
import type { Trials } from '../store/trials.ts';
import type { SampleParts } from './run-sample.ts';

type UtilityParts = Pick<SampleParts, 'set' | 'judge' | 'evaluation' | 'kindOf'> & { trials: Trials };

/**
 * Judges whether the user's task got done, in the trials for which that is not known yet. It is apart from the attacks'
 * verdicts, so that a failure here costs none of them. Returns the failures that another run can mend.
 */
export async function judgeUtility(parts: UtilityParts, width: number, signal: AbortSignal): Promise<ModelFailure[]> {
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
      if (error.retryCanHelp) failures.push(error);
      else evaluation.saveUtility(row, undefined);
    }
  });
  return failures;
}
