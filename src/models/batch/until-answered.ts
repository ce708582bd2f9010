import { setTimeout as sleep } from 'node:timers/promises';
import { allFinished } from '../../base/pool.ts';
import type { ModelClient } from '../client.ts';

const FIRST_POLL_MS = 200;
const LONGEST_POLL_MS = 60_000;

/** Makes a pass over some work, and another each time that a vendor's batch for one of its clients has ended. */
export async function untilAnswered<T>(
  clients: readonly ModelClient[],
  signal: AbortSignal,
  pass: () => Promise<T>,
): Promise<T> {
  const vendors = () => [...new Set(clients.flatMap((client) => client.awaitedBatches()))];
  for (;;) {
    const start = performance.now();
    const result = await pass();
    for (let wait = FIRST_POLL_MS; ; wait = Math.min(LONGEST_POLL_MS, wait * 1.5)) {
      const running = await allFinished(vendors().map((vendor) => vendor.exchange()));
      if (vendors().some((vendor) => vendor.progressedAt >= start)) break;
      if (!running.includes(true)) return result;
      await sleep(wait, undefined, { signal }).catch(() => signal.throwIfAborted());
    }
  }
}
