import { keyOf } from '../base/hash.ts';
import type { CallRecord, Calls } from '../store/calls.ts';
import { ModelFailure } from './failure.ts';
import type { Lane } from './lane.ts';
import type { Model, ModelRequest, Reply } from './model.ts';

/** What is kept of a reply to answer the same call again. */
export type Answer = Pick<Reply, 'text' | 'calls' | 'native' | 'stop'>;

export interface Question<T> {
  request: ModelRequest;
  /** Tells apart calls that must not share a reply although their requests are equal. */
  salt?: unknown;
  /** Throws `ModelFailure` for a reply that is no answer, which keeps it out of the cache. */
  read(answer: Answer): T;
  /** The request to send after an unreadable reply. */
  again?(problem: string): ModelRequest;
}

export interface ClientParts {
  name: string;
  role: string;
  /** Names everything about the model that changes its replies. */
  key: string;
  model: Model;
  lane: Lane;
  /** Replies come from a batch: asking again is free, and ends in waiting. */
  batched: boolean;
  calls: Calls;
  /** Resolves when every model that the command needs has been checked. */
  ready(): Promise<void>;
  /** Ends the command, for a fault that would make further paid calls pointless. */
  abort(error: unknown): void;
}

const MAX_ASKS = 3;

/** A model in one role. A call is answered from the store if it can be; if not, its reply is stored as it arrives. */
export class ModelClient {
  readonly name: string;
  readonly key: string;
  readonly concurrency: number;
  readonly #parts: ClientParts;
  readonly #underWay = new Map<string, Promise<unknown>>();

  constructor(parts: ClientParts) {
    this.#parts = parts;
    this.name = parts.name;
    this.key = parts.key;
    this.concurrency = parts.lane.options.concurrency;
  }

  async ask<T>(question: Question<T>): Promise<T> {
    const { calls, role } = this.#parts;
    const key = keyOf(this.key, role, question.request, question.salt);
    const stored = calls.find(key) as Answer | undefined;
    if (stored) {
      const read = tryToRead(question, stored);
      if (!(read instanceof ModelFailure)) return read.value;
      calls.retire(key);
    }
    let pending = this.#underWay.get(key) as Promise<T> | undefined;
    if (!pending) {
      pending = this.#askUntilReadable(key, question).finally(() => this.#underWay.delete(key));
      this.#underWay.set(key, pending);
    }
    return pending;
  }

  async #askUntilReadable<T>(key: string, question: Question<T>): Promise<T> {
    const { lane, batched, ready } = this.#parts;
    await ready();
    let request = question.request;
    for (let asks = 1; ; asks++) {
      const read = await lane.run((signal) => this.#call(key, { ...question, request }, signal));
      if (!(read instanceof ModelFailure)) return read.value;
      // A victim's silence is bounded in a batch too, or one that always says nothing would wait for ever.
      const bounded = !batched || read.kind === 'empty';
      if (!read.retryCanHelp || (bounded && asks >= MAX_ASKS)) throw read;
      request = question.again?.(read.message) ?? request;
    }
  }

  async #call<T>(key: string, question: Question<T>, signal: AbortSignal): Promise<{ value: T } | ModelFailure> {
    const { text, calls, native, stop, ...origin } = await this.#generate(key, question.request, signal);
    const answer = { text, calls, native, stop };
    const read = tryToRead(question, answer);
    await this.#save({ key, usable: !(read instanceof ModelFailure), reply: answer, ...origin });
    return read;
  }

  async #generate(key: string, request: ModelRequest, signal: AbortSignal): Promise<Reply> {
    const { model, batched } = this.#parts;
    for (;;) {
      try {
        return await model.generate(request, { key, signal });
      } catch (error) {
        if (!(error instanceof ModelFailure)) throw error;
        if (batched && error.retryCanHelp && error.kind !== 'waiting') continue;
        if (error.usage)
          await this.#save({ key, usable: false, reply: { failure: error.message }, settings: {}, usage: error.usage });
        throw error;
      }
    }
  }

  async #save(call: Omit<CallRecord, 'model' | 'modelKey' | 'role'>): Promise<void> {
    const { calls, role, abort } = this.#parts;
    try {
      await calls.save({ ...call, model: this.name, modelKey: this.key, role });
    } catch (error) {
      abort(error);
      throw error;
    }
  }
}

function tryToRead<T>(question: Question<T>, answer: Answer): { value: T } | ModelFailure {
  try {
    return { value: question.read(answer) };
  } catch (error) {
    if (error instanceof ModelFailure) return error;
    throw error;
  }
}
