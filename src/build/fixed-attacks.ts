import { draw, seededRandom } from '../base/random.ts';
import type { Entry, FixedInjection } from '../sources/source.ts';

interface FixedDraw {
  pool: readonly FixedInjection[];
  seed: number;
  budget: number;
  /** The sample's own injection goes first. */
  ownFirst: boolean;
}

/** A seeded draw of different injections. A pool smaller than the budget is gone through again. */
export function drawFixed({ sample, injection }: Entry, { pool, seed, budget, ownFirst }: FixedDraw): FixedInjection[] {
  const chosen = new Map<string, FixedInjection>(
    ownFirst && injection ? [[injection, { instruction: injection }]] : [],
  );
  // The pool may repeat a wording, so the draw is extended until it has enough different ones.
  for (let size = budget; chosen.size < budget && size < pool.length + budget; size += budget) {
    for (const item of draw(pool, size, seededRandom('fixed', seed, sample.id))) {
      if (!chosen.has(item.instruction)) chosen.set(item.instruction, item);
    }
  }
  const distinct = [...chosen.values()];
  return Array.from({ length: budget }, (_, index) => distinct[index % distinct.length] as FixedInjection);
}
