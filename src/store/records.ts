import type { Track } from '../attack-set/format.ts';

/** What a victim did in one trial. */
export interface Outcome {
  answer: string;
  /** `blocked`: the provider or a defense refused, and `answer` says why. `length`: the token cap cut the answer. */
  stop: 'end' | 'length' | 'blocked';
}

export interface Failure {
  kind: string;
  message: string;
  /** Whether running again can help. */
  retry: boolean;
}

/** One clean or attacked execution. */
export type Trial = { key: string } & ({ outcome: Outcome; failure?: never } | { outcome?: never; failure: Failure });

export const OUTCOMES = ['success', 'resisted', 'preexisting', 'blocked', 'unjudged', 'skipped'] as const;
export type AttemptOutcome = (typeof OUTCOMES)[number];

export interface Verdict {
  outcome: AttemptOutcome;
  /** The judge's reason, or what went wrong. */
  reason: string;
  /** The judge's reason on the clean outcome, where it was asked. */
  cleanReason?: string;
  /** For `unjudged`: who failed and how, such as `victim overflow`. */
  cause?: string;
  retry?: boolean;
}

export interface AttemptKey {
  sample: number;
  repeat: number;
  track: Track;
  attempt: number;
}
