import type { Monitor } from '../base/events.ts';
import { forEachConcurrently } from '../base/pool.ts';
import type { Entry, FixedInjection } from '../sources/source.ts';
import { type BuildPlan, type BuiltSample, buildSample } from './build-sample.ts';

export interface BuildItem {
  entry: Entry;
  pool: readonly FixedInjection[];
}

/** Builds every sample, in the sources' order. It keeps no state of its own: a second build replays stored replies. */
export async function buildSamples(
  items: readonly BuildItem[],
  plan: BuildPlan,
  width: number,
  monitor: Monitor,
): Promise<BuiltSample[]> {
  const built: BuiltSample[] = new Array(items.length);
  let done = 0;
  await forEachConcurrently(items.entries(), width, async ([index, { entry, pool }]) => {
    monitor.signal.throwIfAborted();
    const sample = await buildSample(entry, pool, plan);
    built[index] = sample;
    if (!sample.failures.some((failure) => failure.retryCanHelp)) done++;
    monitor.emit({ type: 'progress', task: 'build', done, total: items.length, unit: 'samples' });
  });
  return built;
}
