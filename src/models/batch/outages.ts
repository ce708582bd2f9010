import { backoff } from '../../base/backoff.ts';
import { ModelFailure } from '../failure.ts';
import type { Lane } from '../lane.ts';

const WAIT_MS = { first: 250, longest: 60_000 };
const LONGEST_HINT_MS = 15 * 60_000;
const LONGEST_OUTAGE_MS = 60 * 60_000;
const FAILURES_TO_WARN = 3;

/** Waits out a batch API's passing faults for up to an hour. The lane's retries would be spent long before a batch has ended. */
export class Outages {
  readonly #lane: Lane;
  readonly #warn: (failure: ModelFailure) => void;
  /** By label, for the batches whose last exchange failed. */
  readonly #outages = new Map<string, { since: number; failures: number; until: number }>();

  constructor(lane: Lane, warn: (failure: ModelFailure) => void) {
    this.#lane = lane;
    this.#warn = warn;
  }

  /** Returns a failure that may still pass, and throws any other. */
  async attempt<T>(label: string, exchange: (signal: AbortSignal) => Promise<T>): Promise<T | ModelFailure> {
    const result = await this.#lane.run((signal) =>
      exchange(signal).catch((error) => {
        if (error instanceof ModelFailure && error.isPassing) return error;
        throw error;
      }),
    );
    const now = performance.now();
    const { since = now, failures = 0 } = this.#outages.get(label) ?? {};
    this.#outages.delete(label);
    if (!(result instanceof ModelFailure)) return result;
    if (now - since > LONGEST_OUTAGE_MS) throw result;
    const wait = Math.min(result.retryAfter ?? backoff(failures, WAIT_MS), LONGEST_HINT_MS);
    this.#outages.set(label, { since, failures: failures + 1, until: now + Math.max(wait, WAIT_MS.first) });
    if (failures + 1 === FAILURES_TO_WARN) this.#warn(result);
    return result;
  }

  /** Milliseconds until this batch may be tried again. */
  restLeft(label: string): number {
    return Math.max(0, (this.#outages.get(label)?.until ?? 0) - performance.now());
  }
}
