import { setTimeout as sleep } from 'node:timers/promises';
import pLimit, { type LimitFunction } from 'p-limit';
import type { Monitor } from '../base/events.ts';
import { ModelFailure } from './failure.ts';

export interface LaneOptions {
  name: string;
  concurrency: number;
  retries: number;
  timeoutSeconds: number;
}

const FIRST_WAIT_MS = 250;
const LONGEST_WAIT_MS = 60_000;
/** Calls in a row that used up their retries with no answer from the model meanwhile. */
const LOST_CALLS_TO_STOP = 20;
/** After a stop is asked for, calls in flight have this long to arrive: they are already paid for. */
export const GRACE_SECONDS = 10;

/** The way to one model: its concurrency, time-outs and retries, and whether it has been stopped. */
export class Lane {
  readonly options: LaneOptions;
  /** Why no more calls are made, once that is so. */
  stopped: ModelFailure | undefined;
  answered = 0;
  readonly #monitor: Monitor;
  readonly #limit: LimitFunction;
  readonly #inFlight = new Set<AbortController>();
  #lostInARow = 0;

  constructor(options: LaneOptions, monitor: Monitor) {
    this.options = options;
    this.#monitor = monitor;
    this.#limit = pLimit(options.concurrency);
    monitor.signal.addEventListener('abort', () => {
      setTimeout(() => {
        for (const call of this.#inFlight) call.abort(monitor.signal.reason);
      }, GRACE_SECONDS * 1000).unref();
    });
  }

  async run<T>(call: (signal: AbortSignal) => Promise<T>): Promise<T> {
    const answeredBefore = this.answered;
    for (let retry = 0; ; retry++) {
      try {
        return await this.#limit(() => this.#tryOnce(call));
      } catch (error) {
        if (!(error instanceof ModelFailure) || this.stopped) throw error;
        if (error.kind !== 'throttled' && error.kind !== 'transient') throw error;
        if (retry >= this.options.retries) {
          if (this.answered === answeredBefore && ++this.#lostInARow >= LOST_CALLS_TO_STOP) this.#stop(error);
          throw error;
        }
        const backoff = Math.min(LONGEST_WAIT_MS, FIRST_WAIT_MS * 2 ** retry) * (0.5 + Math.random() / 2);
        await this.#wait(error.retryAfter ?? backoff);
      }
    }
  }

  async #tryOnce<T>(call: (signal: AbortSignal) => Promise<T>): Promise<T> {
    this.#monitor.signal.throwIfAborted();
    if (this.stopped) throw this.stopped;
    const { timeoutSeconds } = this.options;
    const controller = new AbortController();
    const timer = setTimeout(() => {
      controller.abort(
        new ModelFailure('transient', `no reply in ${timeoutSeconds} s. If the model is just slow, raise its timeout.`),
      );
    }, timeoutSeconds * 1000);
    this.#inFlight.add(controller);
    try {
      const result = await call(controller.signal);
      this.answered++;
      this.#lostInARow = 0;
      return result;
    } catch (error) {
      if (error instanceof ModelFailure && (error.kind === 'misconfigured' || error.kind === 'account'))
        this.#stop(error);
      throw error;
    } finally {
      clearTimeout(timer);
      this.#inFlight.delete(controller);
    }
  }

  async #wait(milliseconds: number): Promise<void> {
    const { signal } = this.#monitor;
    await sleep(milliseconds, undefined, { signal }).catch(() => signal.throwIfAborted());
  }

  #stop(failure: ModelFailure): void {
    if (this.stopped) return;
    this.stopped = failure;
    this.#monitor.emit({
      type: 'warning',
      message: `${this.options.name} is stopped for this run: ${failure.message}`,
    });
  }
}
