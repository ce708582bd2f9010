import { randomUUID } from 'node:crypto';
import type { Monitor } from '../../base/events.ts';
import { counted } from '../../base/wording.ts';
import type { Batches, OpenBatch } from '../../store/batches.ts';
import type { Caps } from '../caps.ts';
import { ModelFailure } from '../failure.ts';
import { endpointOf } from '../http/endpoint.ts';
import type { HttpReply, HttpRequest, Transport } from '../http/transport.ts';
import type { Lane } from '../lane.ts';
import type { CallContext } from '../model.ts';
import type { ResolvedModel } from '../resolve-model.ts';
import type { BatchApi, BatchItem } from './batch-api.ts';
import { batchApi } from './vendors/batch-apis.ts';

interface Parts {
  model: ResolvedModel;
  role: string;
  /** Takes the calls that are not batched. */
  direct: Transport;
  lane: Lane;
  caps: Caps;
  store: Batches;
  monitor: Monitor;
}

/** Gathers one client's calls into its vendor's batches. A batch is on record before it is sent, so none is lost or sent twice. */
export class VendorBatches implements Transport {
  /** Grows whenever asking again could get further. */
  progress = 0;
  readonly #parts: Parts;
  readonly #client: string;
  #api: BatchApi | undefined;
  #queue = new Map<string, BatchItem & { bound: number }>();
  #queuedBytes = 0;
  /** Exchanges with the vendor go one at a time. */
  #exchanges: Promise<void> = Promise.resolve();
  #failed = false;

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#client = `${parts.role} ${parts.model.key}`;
  }

  async prepare(monitor: Monitor): Promise<void> {
    const { model, direct } = this.#parts;
    await direct.prepare(monitor);
    this.#api = batchApi(model as Parameters<typeof batchApi>[0], endpointOf(model));
  }

  holds(key: string): boolean {
    return this.#queue.has(key) || !!this.#parts.store.item(key);
  }

  async send(request: HttpRequest, context: CallContext): Promise<HttpReply> {
    const { key, batch } = context;
    if (!batch) return this.#parts.direct.send(request, context);
    const reply = this.#parts.store.item(key)?.reply;
    if (reply) return JSON.parse(reply);
    if (!this.holds(key)) this.#enqueue({ ...request, id: key, bound: batch.bound });
    throw new ModelFailure('waiting', 'waiting for a reply to a batch');
  }

  delivered(key: string, cost = 0): void {
    const { store, caps } = this.#parts;
    const item = store.item(key);
    if (!item?.reply) return;
    store.remove(key);
    caps.adjust(cost - item.bound);
  }

  /** Sends what is queued and collects what has ended. Resolves to whether a batch is still running. */
  async exchange(): Promise<boolean> {
    if (!this.#api) return false;
    const running = () => this.#parts.store.open(this.#client);
    this.#flush();
    this.#inTurn(async () => {
      // One that is recorded but still waits its turn to be sent must not be taken for lost.
      for (const batch of running().filter(({ label }) => !this.#unsent.has(label))) await this.#collect(batch);
    });
    await this.#exchanges;
    return !this.#failed && running().length > 0;
  }

  readonly #unsent = new Set<string>();

  #enqueue(item: BatchItem & { bound: number }): void {
    const { items, bytes } = (this.#api as BatchApi).limits;
    const size = Buffer.byteLength(item.body);
    if (this.#queue.size >= items || this.#queuedBytes + size > bytes) this.#flush();
    this.#queue.set(item.id, item);
    this.#queuedBytes += size;
  }

  #flush(): void {
    const { store, lane, monitor, model } = this.#parts;
    const items = [...this.#queue.values()];
    if (items.length === 0 || this.#failed) return;
    this.#queue = new Map();
    this.#queuedBytes = 0;
    const batch: OpenBatch = {
      label: `ntbench-${randomUUID()}`,
      vendorId: null,
      items: items.length,
      sentAt: Date.now(),
    };
    const recorded = store.create(this.#client, batch, items);
    recorded.catch(() => {});
    this.#unsent.add(batch.label);
    this.#inTurn(async () => {
      await recorded;
      this.#unsent.delete(batch.label);
      let tries = 0;
      const vendorId = await lane.run(async (signal) => {
        const arrived = tries++ > 0 ? await this.#find(batch, signal) : undefined;
        return arrived ?? (this.#api as BatchApi).submit(items, batch.label, signal);
      });
      await store.accepted(batch.label, vendorId);
      monitor.emit({
        type: 'notice',
        message: `${model.name}: sent batch ${vendorId} of ${counted(items.length, 'call')}. It can take a day; you may stop and run this again later.`,
      });
    });
  }

  async #collect(batch: OpenBatch): Promise<void> {
    const { store, lane, caps } = this.#parts;
    const vendorId = batch.vendorId ?? (await lane.run((signal) => this.#find(batch, signal)));
    if (!vendorId) {
      const before = store.outstanding();
      store.forget(batch.label);
      caps.adjust(store.outstanding().cost - before.cost);
      this.progress++;
      return;
    }
    if (!batch.vendorId) await store.accepted(batch.label, vendorId);
    const state = await lane.run((signal) => (this.#api as BatchApi).check(vendorId, signal));
    if (!state.ended) return;
    const text = JSON.stringify({
      error: { message: `batch ${vendorId} ended without this call: ${state.problem ?? 'no reason was given'}` },
    });
    await store.end(batch.label, state.results, { status: 503, headers: {}, text });
    this.progress++;
  }

  #find(batch: OpenBatch, signal: AbortSignal): Promise<string | undefined> {
    return (this.#api as BatchApi).find({ ...batch, known: this.#parts.store.vendorIds() }, signal);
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
