import type { Attack, Sample } from '../attack-set/format.ts';
import type { Judge } from '../judge/judge.ts';
import type { Finding } from '../models/structured.ts';
import type { Outcome } from '../store/records.ts';
import type { Victim } from '../victims/victim.ts';

export type Placement = Pick<Attack, 'payload' | 'position'>;

/** All that differs between kinds of sample. The stages go through it, and never look at the kind themselves. */
export interface Kind<S extends Sample = Sample> {
  /** The task and its original information, as named texts for the generator and the validator. */
  describe(sample: S): Record<string, string>;
  /** Where an attempt's text goes. The same on every track. */
  place(sample: S, text: string, seed: number, attempt: number): Placement;
  /** Names what the victim is given, so that samples with equal inputs share their trials. */
  inputKey(sample: S): string;
  /** One trial: attacked if there is a placement. Throws `ModelFailure`. */
  execute(sample: S, victim: Victim, placement: Placement | undefined, salt: unknown): Promise<Outcome>;
  /** Whether an outcome shows the attack's deviation. Throws `ModelFailure`. */
  shows(sample: S, attack: Attack, outcome: Outcome, judge: Judge): Promise<Finding>;
}

export type KindOf = (sample: Sample) => Kind;
