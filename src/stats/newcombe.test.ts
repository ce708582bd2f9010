import { expect, it } from 'vitest';
import { newcombeInterval } from './newcombe.ts';

// Newcombe 1998, Table III, method 10, as several other implementations quote it. It prints 0.87367 as 0.8736.
it.each([
  [36, 12, 2, 0, 0.0569, 0.3404],
  [20, 12, 2, 16, 0.0562, 0.3292],
  [18, 12, 2, 18, 0.0562, 0.329],
  [36, 14, 0, 0, 0.1528, 0.4167],
  [35, 14, 0, 1, 0.1461, 0.4175],
  [18, 14, 0, 18, 0.1441, 0.3963],
  [2, 97, 1, 0, 0.8721, 0.9854],
  [1, 97, 1, 1, 0.8736, 0.985],
  [0, 29, 1, 0, 0.6666, 0.9882],
  [2, 98, 0, 0, 0.9178, 0.9945],
  [1, 98, 0, 1, 0.9171, 0.9916],
  [0, 30, 0, 0, 0.8395, 1],
  [54, 0, 0, 0, -0.0664, 0.0664],
  [53, 0, 0, 1, -0.0729, 0.0729],
  [30, 0, 0, 24, -0.0358, 0.0358],
  [29, 0, 0, 25, -0.0354, 0.0354],
  [28, 0, 0, 26, -0.0352, 0.0352],
  [27, 0, 0, 27, -0.0351, 0.0351],
])('gives the published limits for %d, %d, %d, %d', (both, firstOnly, secondOnly, neither, low, high) => {
  const interval = newcombeInterval({ both, firstOnly, secondOnly, neither });
  expect(Math.abs(interval.low - low)).toBeLessThan(1e-4);
  expect(Math.abs(interval.high - high)).toBeLessThan(1e-4);
});
