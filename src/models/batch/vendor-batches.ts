import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Monitor } from '../../base/events.ts';
import { tryJson } from '../../base/json.ts';
import { allFinished } from '../../base/pool.ts';
import { sum } from '../../base/sum.ts';
import { counted } from '../../base/wording.ts';
import type { OpenBatch } from '../../store/batches.ts';
import type { Store } from '../../store/store.ts';
import { ModelFailure } from '../failure.ts';
import type { HttpReply, HttpRequest, Transport } from '../http/transport.ts';
import type { Lane } from '../lane.ts';
import type { Meter } from '../meter.ts';
import type { CallContext, ResolvedModel } from '../model.ts';
import { findEndpoint, type Provider } from '../providers/providers.ts';
import { type BatchApi, type BatchItem, NoRoom, TOO_EARLY } from './batch-api.ts';
import { errorOf, errorWarnings } from './error-lines.ts';
import { Outages } from './outages.ts';
import { type Wave, Waves } from './waves.ts';

interface Parts {
  model: ResolvedModel;
  role: string;
  batches: NonNullable<Provider['batches']>;
  /** Takes the calls that are not batched. */
  direct: Transport;
  lane: Lane;
  meter: Meter;
  store: Pick<Store, 'batches' | 'calls'>;
  monitor: Monitor;
  /** Whether any client of this command has a batch running, which may share the account's queue. */
  anyRunning(): boolean;
}

const receiptOf = (label: string, key: string) => `${label} ${key}`;

/** Gathers one client's calls into its vendor's batches. A batch is on record before it is sent, so none is lost or sent twice. */
export class VendorBatches implements Transport {
  /** When something last happened after which asking again could get further, by `performance.now`. */
  progressedAt = Number.NEGATIVE_INFINITY;
  readonly #parts: Parts;
  readonly #client: string;
  #api: BatchApi | undefined;
  #queue = new Map<string, BatchItem & { bound: number }>();
  #queuedBytes = 0;
  /** Exchanges with the vendor go one at a time. */
  #exchanges: Promise<void> = Promise.resolve();
  /** Labels of batches that are recorded and wait their turn to be sent. */
  readonly #unsent = new Set<string>();
  #waves!: Waves;
  /** By label, for the open batches that this command sent. */
  readonly #sent = new Map<string, Wave>();
  readonly #outages: Outages;
  /** Whether a call has found no room since the last progress. The next pass asks for it again. */
  #heldBack = false;
  #lastRefusal = '';
  #failed = false;

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#client = `${parts.role} ${parts.model.key}`;
    this.#outages = new Outages(parts.lane, (failure) => {
      const message = `${parts.model.name}: its batch API keeps failing, and is tried for up to an hour: ${failure.message}`;
      parts.monitor.emit({ type: 'warning', message });
    });
  }

  async prepare(monitor: Monitor): Promise<void> {
    const { model, direct, batches } = this.#parts;
    await direct.prepare(monitor);
    this.#api = batches.connect(await findEndpoint(model), model.id);
    this.#waves = new Waves(this.#api.limits);
  }

  get running(): boolean {
    return !!this.#api && !this.#failed && this.#open().length > 0;
  }

  holds(key: string): boolean {
    return this.#queue.has(key) || !!this.#parts.store.batches.item(key);
  }

  async send(request: HttpRequest, context: CallContext): Promise<HttpReply> {
    const { key, batch } = context;
    if (!batch) return this.#parts.direct.send(request, context);
    const reply = this.#parts.store.batches.item(key)?.reply;
    if (reply) return JSON.parse(reply);
    if (!this.holds(key) && !this.#failed && !this.#enqueue({ ...request, id: key, bound: batch.bound })) {
      this.#heldBack = true;
      this.#parts.meter.caps.adjust(-batch.bound, 1);
    }
    throw new ModelFailure('waiting', 'waiting for a reply to a batch');
  }

  /** The caller now has this reply, and saves it in place of its charge. */
  delivered(key: string): void {
    const { batches, calls } = this.#parts.store;
    const item = batches.item(key);
    if (!item?.reply) return;
    batches.remove(key);
    calls.dropCharge(receiptOf(item.label, key));
  }

  /** Requests are written faster than they upload, and would pile up in memory if nothing waited for this. */
  async uploaded(): Promise<void> {
    if (this.#unsent.size > 0) await this.finish();
  }

  /** Sends what is queued and collects what has ended. Resolves to whether there is still something to wait for. */
  async exchange(): Promise<boolean> {
    if (!this.#api) return false;
    this.#flush();
    this.#inTurn(async () => {
      await this.#collectAll();
      if (this.#heldBack && this.#queue.size === 0 && !this.running) this.#retryHeldBack();
    });
    await this.#exchanges;
    return this.running || (this.#heldBack && !this.#failed);
  }

  #open(): OpenBatch[] {
    return this.#parts.store.batches.open(this.#client);
  }

  /** False if the call has to wait for a later wave. */
  #enqueue(item: BatchItem & { bound: number }): boolean {
    const size = Buffer.byteLength(item.body);
    if (this.#waves.putsOff(size)) return false;
    if (!this.#waves.fits(this.#queue.size + 1, this.#queuedBytes + size)) this.#flush();
    if (this.#queue.size === 0 && this.#open().length >= this.#waves.most) return false;
    this.#queue.set(item.id, item);
    this.#queuedBytes += size;
    return true;
  }

  #retryHeldBack(): void {
    const { anyRunning, lane } = this.#parts;
    if (anyRunning() || !this.#waves.retryIsDue()) return;
    if (this.#waves.stalled() <= lane.options.retries) return void this.#progress();
    throw new ModelFailure(
      'throttled',
      `the account's queue has no room even for one of the calls that are left (${this.#lastRefusal}). Run this again when its other batches have ended, or set batch: false.`,
    );
  }

  #flush(): void {
    const items = [...this.#queue.values()];
    if (items.length === 0 || this.#failed) return;
    const batch: OpenBatch = {
      label: `ntbench-${randomUUID()}`,
      vendorId: null,
      items: items.length,
      sentAt: Date.now(),
    };
    const bytes = this.#queuedBytes;
    this.#queue = new Map();
    this.#queuedBytes = 0;
    const recorded = this.#parts.store.batches.create(this.#client, batch, items);
    recorded.catch(() => {});
    this.#unsent.add(batch.label);
    this.#inTurn(async () => {
      await recorded;
      const beside = this.#open().filter(({ label }) => !this.#unsent.has(label)).length;
      this.#sent.set(batch.label, { items: items.length, bytes, beside });
      try {
        await this.#submit(batch, items);
      } finally {
        this.#unsent.delete(batch.label);
      }
    });
  }

  async #submit(batch: OpenBatch, items: BatchItem[]): Promise<void> {
    const { store, monitor, model } = this.#parts;
    const { label } = batch;
    let mayExist = false;
    for (let refusals = 0; ; ) {
      const sent = await this.#outages.attempt(label, async (signal) => {
        const arrived = mayExist ? await this.#find(batch, signal) : undefined;
        if (arrived) return arrived;
        // A lost batch is sought by this time, which an outage may have left far behind.
        if (!mayExist) batch.sentAt = Date.now();
        await store.batches.sending(batch);
        return (this.#api as BatchApi).submit(items, label, signal);
      });
      if (sent === TOO_EARLY) return;
      if (typeof sent === 'string') {
        await store.batches.accepted(label, sent);
        const message = `${model.name}: sent batch ${sent} of ${counted(items.length, 'call')}. It can take a day; you may stop and run this again later.`;
        return monitor.emit({ type: 'notice', message });
      }
      mayExist ||= sent.billing !== 'none';
      // The first refusal may be a limit by the minute.
      if (sent instanceof NoRoom && ++refusals > 1) return this.#refused(batch, sent.message);
      // What is paid for must not wait behind an upload that keeps failing.
      await this.#collectAll();
      const { signal } = monitor;
      await sleep(this.#outages.restLeft(label), undefined, { signal }).catch(() => signal.throwIfAborted());
    }
  }

  #refused(batch: OpenBatch, words: string): void {
    const { monitor, model } = this.#parts;
    this.#waves.refused(this.#sent.get(batch.label));
    const message = `${model.name}: the account's queue has no room for all its calls, so they go in waves (${words})`;
    if (!this.#lastRefusal) monitor.emit({ type: 'notice', message });
    this.#lastRefusal = words;
    this.#forget(batch);
  }

  /** For a batch of which no call ran. The next pass asks for them again. */
  #forget({ label, items }: OpenBatch): void {
    const { batches } = this.#parts.store;
    this.#release(batches.bounds(label), 0, items);
    batches.forget(label);
    this.#sent.delete(label);
  }

  async #collectAll(): Promise<void> {
    // One that is recorded but still waits its turn to be sent must not be taken for lost.
    for (const batch of this.#open().filter(({ label }) => !this.#unsent.has(label))) await this.#collect(batch);
  }

  async #collect(batch: OpenBatch): Promise<void> {
    const { store, monitor, model } = this.#parts;
    const { label } = batch;
    if (this.#outages.restLeft(label) > 0) return;
    const vendorId = batch.vendorId ?? (await this.#outages.attempt(label, (signal) => this.#find(batch, signal)));
    if (vendorId === TOO_EARLY || vendorId instanceof ModelFailure) return;
    if (!vendorId) return this.#forget(batch);
    if (!batch.vendorId) await store.batches.accepted(label, vendorId);
    const state = await this.#outages.attempt(label, (signal) => (this.#api as BatchApi).check(vendorId, signal));
    if (state instanceof ModelFailure || !state.ended) return;
    if (state.noRoom && state.results.length === 0) return this.#refused(batch, state.problem as string);
    this.#waves.ran(this.#sent.get(label));
    this.#sent.delete(label);
    const errors = state.results.flatMap(({ reply }) => errorOf(reply) ?? []);
    for (const message of errorWarnings(`${model.name}, batch ${vendorId}`, errors))
      monitor.emit({ type: 'warning', message });
    const text = JSON.stringify({
      error: { message: `batch ${vendorId} ended without this call: ${state.problem ?? 'no reason was given'}` },
    });
    const charged = this.#charge(batch.label, state.results);
    await allFinished([charged, store.batches.end(batch.label, state.results, { status: 503, headers: {}, text })]);
  }

  /** Puts replies on the bill as they arrive, since some may never be asked for: their sample's clean run may fail. */
  async #charge(label: string, results: { id: string; reply: HttpReply }[]): Promise<void> {
    const { store, meter, model, role, batches } = this.#parts;
    const bounds = store.batches.bounds(label);
    const own = { model: model.name, modelKey: model.key, role, usable: false, settings: {}, reply: {} };
    const charges = results.flatMap(({ id: key, reply }) => {
      const bound = bounds.get(key);
      if (bound === undefined || reply.status !== 200) return [];
      const usage = batches.usage(model, tryJson(reply.text));
      return { ...own, key, receipt: receiptOf(label, key), usage, cost: meter.costInBatch(usage, bound) };
    });
    this.#release(bounds, sum(charges.map(({ cost }) => cost ?? 0)));
    await allFinished(charges.map((charge) => store.calls.save(charge)));
  }

  #release(bounds: Map<string, number>, paid: number, unsent = 0): void {
    this.#parts.meter.caps.adjust(paid - sum([...bounds.values()]), unsent);
    this.#progress();
  }

  #progress(): void {
    this.#heldBack = false;
    this.progressedAt = performance.now();
  }

  #find(batch: OpenBatch, signal: AbortSignal): ReturnType<BatchApi['find']> {
    return (this.#api as BatchApi).find({ ...batch, known: this.#parts.store.batches.vendorIds() }, signal);
  }

  #inTurn(work: () => Promise<void>): void {
    const { monitor, model } = this.#parts;
    this.#exchanges = this.#exchanges.then(async () => {
      try {
        if (!this.#failed) await work();
      } catch (error) {
        if (!(error instanceof ModelFailure)) throw error;
        this.#failed = true;
        monitor.emit({ type: 'warning', message: `${model.name}: its batch API failed: ${error.message}` });
      }
    });
    // `exchange` and `finish` pass the error on.
    this.#exchanges.catch(() => {});
  }

  /** Lets an exchange that is under way record its result before the store closes. */
  async finish(): Promise<void> {
    await this.#exchanges.catch(() => {});
  }
}
