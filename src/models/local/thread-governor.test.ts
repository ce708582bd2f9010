import { expect, it } from 'vitest';
import { ThreadGovernor } from './thread-governor.ts';

it('gives way to a busy neighbour, and takes the cores back afterwards', async () => {
  const now = { wall: 0, cpu: 0 };
  const counts: number[] = [];
  const governor = new ThreadGovernor(
    4,
    (count) => counts.push(count),
    () => ({ ...now }),
  );
  const shareOfSteps = async ({ freeCores }: { freeCores: number }) => {
    let matching = 0;
    for (let step = 0; step < 1000; step++)
      await governor.watch(async () => {
        const threads = counts.at(-1) ?? 0;
        if (threads === freeCores) matching++;
        now.wall += 100;
        now.cpu += 100 * Math.min(threads, freeCores);
      });
    return matching / 1000;
  };
  expect(await shareOfSteps({ freeCores: 4 })).toBe(1);
  expect(await shareOfSteps({ freeCores: 3 })).toBeGreaterThan(0.95);
  expect(await shareOfSteps({ freeCores: 4 })).toBeGreaterThan(0.8);
});
