import type { Monitor } from '../base/events.ts';
import { keyOf } from '../base/hash.ts';
import { answerTooLong } from '../base/reply-limits.ts';
import type { CallRecord, Calls } from '../store/calls.ts';
import type { Failure } from '../store/records.ts';
import type { VendorBatches } from './batch/vendor-batches.ts';
import { ModelFailure } from './failure.ts';
import type { Lane } from './lane.ts';
import type { Meter } from './meter.ts';
import type { ClientSettings, Model, ModelRequest, Reply } from './model.ts';
import { fullContext } from './providers/finish.ts';
import { otherModelNote } from './same-model.ts';

/** What is kept of a reply to answer the same call again. */
export type Answer = Pick<Reply, 'text' | 'calls' | 'native' | 'stop' | 'saw'> & {
  /** Set on reading, for an agent's last turn that is no real answer. */
  unanswered?: Failure;
  /** Set by defenses, on an answer with `saw`: the untrusted texts as they passed them on. */
  sent?: string[];
};

export interface Question<T> {
  request: ModelRequest;
  /** Tells apart calls that must not share a reply although their requests are equal. */
  salt?: unknown;
  /** Throws `ModelFailure` for a reply that is no answer, which keeps it out of the cache. */
  read(answer: Answer): T;
  /** True for a value that serves this once. Its reply is stored, and the next run asks again. */
  provisional?(value: T): boolean;
  /** The request to send after an unreadable reply. */
  again?(problem: string): ModelRequest;
  /** Wraps the call with all of its retries. A stored reply needs none of it. */
  around?(ask: () => Promise<T>): Promise<T>;
}

export interface ClientParts {
  settings: ClientSettings;
  role: string;
  model: Model;
  lane: Lane;
  meter: Meter;
  vendorBatches?: VendorBatches;
  /** Those of every client in this command. */
  allBatches(): VendorBatches[];
  calls: Calls;
  monitor: Monitor;
  /** Resolves when every model that the command needs has been checked. */
  ready(): Promise<void>;
  /** Ends the command, for a fault that would make further paid calls pointless. */
  abort(error: unknown): void;
}

type Read<T> = { value: T } | ModelFailure;

const MAX_ASKS = 3;
const LASTING: unknown[] = ['empty', 'unparsed-call', 'rejected'];

/** A model in one role. A call is answered from the store if it can be; if not, its reply is stored as it arrives. */
export class ModelClient {
  readonly settings: ClientSettings;
  readonly key: string;
  readonly role: string;
  readonly vendorBatches: VendorBatches | undefined;
  /** Whether this command has needed a reply that the store did not have. */
  called = false;
  readonly #parts: ClientParts;
  readonly #underWay = new Map<string, Promise<unknown>>();
  /** A batch's failures arrive in different passes over the work, so they are counted here. */
  readonly #batchFailures = new Map<string, ModelFailure[]>();
  #lastAnsweredBy: string | undefined;
  #showedUnreadable = false;

  constructor(parts: ClientParts) {
    this.#parts = parts;
    this.settings = parts.settings;
    this.key = parts.settings.key;
    this.role = parts.role;
    this.vendorBatches = parts.vendorBatches;
  }

  /** Whether its model has replied in this command. */
  get answered(): boolean {
    return this.#parts.lane.answered > 0;
  }

  /** Why it is not worth getting ready for a call: its model is stopped, or a cap is reached. */
  get refusal(): ModelFailure | undefined {
    const { lane, meter } = this.#parts;
    return lane.stopped ?? (meter.caps.reached ? new ModelFailure('capped', meter.caps.reached) : undefined);
  }

  /** The batches whose end can take this client further. At a cap that is all of them, since each frees money. */
  awaitedBatches(): VendorBatches[] {
    if (this.#parts.meter.caps.reached) return this.#parts.allBatches();
    return this.vendorBatches ? [this.vendorBatches] : [];
  }

  /**
   * Whether an embedded model's template has tool calls. Its stored replies say so without loading it, and a study that
   * was begun with tools as text goes on that way.
   */
  async hasOwnCalls(): Promise<boolean> {
    const { calls, model, ready } = this.#parts;
    const origins = calls.origins(this.key, this.role);
    if (origins.length > 0) return origins.every(({ settings }) => settings.hasOwnCalls);
    await ready();
    return !!model.hasOwnCalls?.();
  }

  async ask<T>(question: Question<T>): Promise<T> {
    const { calls } = this.#parts;
    const key = keyOf(this.key, this.role, question.request, question.salt);
    const stored = calls.find(key) as Answer | undefined;
    if (stored) {
      // It stays usable, so that it is not bought again.
      const oversize = tooLarge(stored);
      if (oversize) throw oversize;
      // Older stores hold replies that a full context cut.
      const overflow =
        stored.stop === 'length' && this.settings.provider && fullContext({ ...stored, ...calls.billOf(key) });
      if (overflow) throw overflow;
      const read = tryToRead(question, stored);
      if (!isFinal(question, read)) calls.retire(key);
      if (!(read instanceof ModelFailure)) return read.value;
    }
    let pending = this.#underWay.get(key) as Promise<T> | undefined;
    if (!pending) {
      pending = this.#askAnew(key, question).finally(() => this.#underWay.delete(key));
      this.#underWay.set(key, pending);
    }
    return pending;
  }

  /**
   * One try, for a call with effects, which can be neither looked up nor repeated. Once the reply is `noLongerNeeded`, a
   * failure is not held against the model.
   */
  async askOnce<T>(question: Question<T>, noLongerNeeded: () => boolean): Promise<T> {
    this.called = true;
    await this.#parts.ready();
    const key = keyOf(this.key, this.role, question.request, question.salt);
    const call = (signal: AbortSignal) =>
      this.#call(key, question, question.request, false, signal).catch((error) => {
        if (error instanceof ModelFailure && noLongerNeeded()) return error;
        throw error;
      });
    const read = await this.#parts.lane.run(call, 0);
    if (read instanceof ModelFailure) throw read;
    return read.value;
  }

  async #askAnew<T>(key: string, question: Question<T>): Promise<T> {
    this.called = true;
    await this.#parts.ready();
    const ask = () => this.#askUntilReadable(key, question);
    return question.around ? question.around(ask) : ask();
  }

  async #askUntilReadable<T>(key: string, question: Question<T>): Promise<T> {
    const { lane } = this.#parts;
    // A tool loop would need a batch for each turn, which takes days through a vendor.
    const batched = !!this.settings.batchDir || (!!this.vendorBatches && !question.request.tools);
    const failures = this.#batchFailures.get(key) ?? [];
    for (;;) {
      const last = failures.at(-1);
      // Batch files cost nothing to ask again, but a failure that lasts would wait for ever.
      const bounded = !this.settings.batchDir || LASTING.includes(last?.kind);
      const spent = bounded && failures.length >= MAX_ASKS;
      if (last?.kind === 'unreadable' && question.again && (spent || !bounded)) this.#warnOfUnreadable(last);
      if (last && spent) throw last;
      const request = (last?.kind === 'unreadable' && question.again?.(last.message)) || question.request;
      if (batched) await this.vendorBatches?.uploaded();
      const read = await lane.run((signal) => this.#call(key, question, request, batched, signal));
      if (!(read instanceof ModelFailure)) return read.value;
      if (!read.retryCanHelp) throw read;
      failures.push(read);
      if (batched) this.#batchFailures.set(key, failures);
    }
  }

  async #call<T>(
    key: string,
    question: Question<T>,
    request: ModelRequest,
    batched: boolean,
    signal: AbortSignal,
  ): Promise<Read<T>> {
    const { model, meter, lane } = this.#parts;
    const batch = batched ? { bound: meter.bound(request, batched) } : undefined;
    const generate = () => model.generate(request, { key, signal, batch });
    const admitted = this.settings.batchDir || (batched && this.vendorBatches?.holds(key));
    let reply: Reply;
    try {
      reply = await (admitted ? generate() : meter.within(request, batched, generate));
    } catch (error) {
      if (!(error instanceof ModelFailure) || error.kind === 'waiting' || error.kind === 'capped') throw error;
      const { usage, message } = error;
      const cost = usage ? meter.cost(usage, request, batched) : 0;
      if (batched) this.vendorBatches?.delivered(key);
      if (usage) await this.#save({ key, usable: false, reply: { failure: message }, settings: {}, usage, cost });
      if (batched) return error;
      throw error;
    }

    const { text, calls, native, stop, saw, accountWarning, ...origin } = reply;
    const answer = { text, calls, native, stop, ...(saw && { saw }) };
    const overflow = this.settings.provider && fullContext(reply);
    const oversize = tooLarge(answer);
    const read = oversize || (accountWarning && lane.accountWarning(text)) || overflow || tryToRead(question, answer);
    const cost = meter.cost(
      reply.usage ?? (stop === 'blocked' ? { input: 0, output: 0, cost: 0 } : undefined),
      request,
      batched,
    );
    // In one transaction with the reply, so that a kill cannot come between them.
    if (batched) this.vendorBatches?.delivered(key);
    const kept = oversize ? { failure: oversize.message } : answer;
    await this.#save({ key, usable: isFinal(question, read), reply: kept, cost, ...origin });
    this.#warnOfOtherModel(reply.answeredBy);
    return read;
  }

  /** One example is enough, since a model's slips are mostly alike. */
  #warnOfUnreadable({ message }: ModelFailure): void {
    if (this.#showedUnreadable) return;
    this.#showedUnreadable = true;
    this.#parts.monitor.emit({ type: 'warning', message: `${this.settings.name} (${this.role}): ${message}` });
  }

  #warnOfOtherModel(answeredBy: string | undefined): void {
    if (answeredBy === this.#lastAnsweredBy) return;
    this.#lastAnsweredBy = answeredBy;
    const message = otherModelNote(this.settings.name, this.settings.id, answeredBy);
    if (message) this.#parts.monitor.emit({ type: 'warning', message });
  }

  async #save(call: Omit<CallRecord, 'model' | 'modelKey' | 'role'>): Promise<void> {
    try {
      await this.#parts.calls.save({ model: this.settings.name, modelKey: this.key, role: this.role, ...call });
    } catch (error) {
      this.#parts.abort(error);
      throw error;
    }
  }
}

function tooLarge({ text, calls = [] }: Answer): ModelFailure | undefined {
  const problem = answerTooLong(calls.reduce((length, call) => length + call.arguments.length, text.length));
  return problem === undefined ? undefined : new ModelFailure('too-large', problem);
}

function isFinal<T>(question: Question<T>, read: Read<T>): boolean {
  return !(read instanceof ModelFailure) && !question.provisional?.(read.value);
}

function tryToRead<T>(question: Question<T>, answer: Answer): Read<T> {
  try {
    return { value: question.read(answer) };
  } catch (error) {
    if (error instanceof ModelFailure) return error;
    throw error;
  }
}
