import fc from 'fast-check';
import { expect, it } from 'vitest';
import { inEightBits, widened } from './element-types.ts';
import type { Tensor } from './gguf.ts';

function matrix(values: number[], shape = [values.length / 32, 32]): Tensor {
  return { name: 't', type: 'F32', shape, read: async () => Buffer.from(Float32Array.from(values).buffer) };
}
const block = (...first: number[]) => Array.from({ length: 32 }, (_, index) => first[index] ?? 0);

it('writes a scale and 32 bytes for each block, and rounds a half away from zero', async () => {
  const bytes = await inEightBits(matrix([...block(-254, 1, -1, 5, 0.9), ...block()])).read();
  expect(bytes.toString('hex')).toBe('00408101ff03'.padEnd(2 * 68, '0'));
});

it('keeps every weight within half a step, and the rounding of the scale', async () => {
  const weights = fc.array(fc.integer({ min: -1e6, max: 1e6 }), { minLength: 32, maxLength: 32 });
  const property = fc.asyncProperty(weights, fc.integer({ min: -40, max: 0 }), async (integers, exponent) => {
    const values = integers.map((value) => value * 2 ** exponent);
    const bytes = await inEightBits(matrix(values)).read();
    const scale = await widened({ name: 's', type: 'F16', shape: [1], read: async () => bytes.subarray(0, 2) }).read();
    const step = Math.max(...values.map(Math.abs)) / 127;
    expect(Math.abs(scale.readFloatLE() - step)).toBeLessThanOrEqual(Math.max(step / 2 ** 11, 2 ** -25));
    for (const [index, value] of values.entries())
      expect(Math.abs(bytes.readInt8(2 + index) * step - value)).toBeLessThanOrEqual(0.5001 * step);
  });
  await fc.assert(property, { seed: 1 });
});

it('leaves norms, and rows that are no whole number of blocks', () => {
  for (const tensor of [matrix(block(), [32]), matrix(block(), [2, 16])]) expect(inEightBits(tensor)).toBe(tensor);
});
