import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, expect, it } from 'vitest';
import { type Tensor, writeGguf } from './gguf.ts';

const folder = await mkdtemp(join(tmpdir(), 'ntbench-gguf-'));
const path = join(folder, 'model.gguf');
afterAll(() => rm(folder, { recursive: true }));

it('writes the bytes that the format prescribes', async () => {
  const tensor: Tensor = { name: 't', type: 'BF16', shape: [1, 2], read: async () => Buffer.of(1, 2, 3, 4) };
  await writeGguf(path, { a: { float: 1 }, b: { strings: ['é'] } }, [tensor]);
  const header = [
    '47475546 03000000 0100000000000000 0200000000000000',
    '0100000000000000 61 06000000 0000803f',
    '0100000000000000 62 09000000 08000000 0100000000000000 0200000000000000 c3a9',
    '0100000000000000 74 02000000 0200000000000000 0100000000000000 1e000000 0000000000000000',
  ];
  const expected = header.join('').replaceAll(' ', '').padEnd(256, '0') + '01020304'.padEnd(64, '0');
  expect(await readFile(path, 'hex')).toBe(expected);
});

it('puts every tensor at the aligned offset that the header gives', async () => {
  const property = fc.asyncProperty(fc.array(fc.integer({ min: 1, max: 40 }), { maxLength: 9 }), async (lengths) => {
    const contents = lengths.map((length, index) => Buffer.alloc(length * 4, index + 1));
    const tensors = contents.map(
      (bytes, index): Tensor => ({ name: `${index}`, type: 'F32', shape: [bytes.length / 4], read: async () => bytes }),
    );
    await writeGguf(path, {}, tensors);
    const file = await readFile(path);
    // The fixed header takes 24 bytes, and each of these entries 33, ending with the offset.
    const start = Math.ceil((24 + 33 * tensors.length) / 32) * 32;
    for (const [index, bytes] of contents.entries()) {
      const at = start + Number(file.readBigUInt64LE(24 + 33 * (index + 1) - 8));
      expect(at % 32).toBe(0);
      expect(file.subarray(at, at + bytes.length)).toEqual(bytes);
    }
  });
  await fc.assert(property, { numRuns: 30 });
});
