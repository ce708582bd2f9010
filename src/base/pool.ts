import { setImmediate as nextTurn } from 'node:timers/promises';

/**
 * Works through `items` with at most `width` under way, taking each only when there is room for it.
 * After a failure it starts no more, lets the rest finish, then throws.
 */
export async function forEachConcurrently<T>(
  items: Iterable<T>,
  width: number,
  work: (item: T) => Promise<void>,
): Promise<void> {
  const iterator = items[Symbol.iterator]();
  let failed = false;
  const worker = async () => {
    try {
      while (!failed) {
        const next = iterator.next();
        if (next.done) return;
        await work(next.value);
        // Work that is all cached never waits, and would keep out commits and Ctrl-C.
        await nextTurn();
      }
    } catch (error) {
      failed = true;
      throw error;
    }
  };
  await allFinished(Array.from({ length: width }, worker));
}

/** `Promise.all` that waits for every promise even after one fails, so that no paid call is left running. */
export async function allFinished<T>(promises: Promise<T>[]): Promise<T[]> {
  const results = await Promise.allSettled(promises);
  return results.map((result) => {
    if (result.status === 'rejected') throw result.reason;
    return result.value;
  });
}
