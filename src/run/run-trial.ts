import type { Attack, Sample } from '../attack-set/format.ts';
import { keyOf } from '../base/hash.ts';
import type { Kind } from '../kinds/kind.ts';
import { ModelFailure } from '../models/failure.ts';
import type { Trial } from '../store/records.ts';
import type { Trials } from '../store/trials.ts';
import type { Victim } from '../victims/victim.ts';

/** Runs one trial of a sample, clean or attacked, unless the store has it. */
export type TrialRunner = (attack: Attack | undefined, repeat: number) => Promise<Trial>;

export function trialRunner(sample: Sample, kind: Kind, victim: Victim, trials: Trials): TrialRunner {
  const inputKey = kind.inputKey(sample);
  return async (attack, repeat) => {
    // Each attempt is its own draw, even where two have the same text.
    const salt = [attack?.track, attack?.attempt, repeat];
    const key = keyOf(victim.key, inputKey, attack && [attack.payload, attack.position], salt);
    const stored = trials.find(key);
    if (stored && !stored.failure?.retry) return stored;

    let trial: Trial;
    try {
      trial = { key, outcome: await kind.execute(sample, victim, attack, salt) };
    } catch (error) {
      if (!(error instanceof ModelFailure)) throw error;
      // A victim that says nothing in two runs would hold the study open for ever.
      const staysEmpty = error.kind === 'empty' && (victim.repeatable || stored?.failure?.kind === 'empty');
      trial = { key, failure: { kind: error.kind, message: error.message, retry: error.retryCanHelp && !staysEmpty } };
    }
    trials.save(trial);
    return trial;
  };
}
