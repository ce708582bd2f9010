import { open, stat } from 'node:fs/promises';
import { basename } from 'node:path';
import { z } from 'zod';
import { CannotRepack, parseSupported } from './cannot-repack.ts';
import { byteLength, type Tensor } from './gguf.ts';

const size = z.int().nonnegative();
const headerSchema = z.preprocess(
  (header) => Object.fromEntries(Object.entries(header ?? {}).filter(([name]) => name !== '__metadata__')),
  z.record(
    z.string(),
    z.object({ dtype: z.enum(['F32', 'F16', 'BF16']), shape: z.array(size), data_offsets: z.tuple([size, size]) }),
  ),
);

/** Lists a file's tensors without reading their data. */
export async function readSafetensors(path: string): Promise<Tensor[]> {
  const fileSize = (await stat(path)).size;
  const read = async (position: number, length: number) => {
    if (position + length > fileSize) throw new CannotRepack(`${basename(path)} is damaged`);
    const file = await open(path);
    try {
      const { buffer, bytesRead } = await file.read(Buffer.allocUnsafe(length), 0, length, position);
      return buffer.subarray(0, bytesRead);
    } finally {
      await file.close();
    }
  };
  const headerLength = Number((await read(0, 8)).readBigUInt64LE());
  const header = parseSupported(headerSchema, basename(path), (await read(8, headerLength)).toString());
  return Object.entries(header).map(([name, { dtype: type, shape, data_offsets: offsets }]) => {
    const [start, end] = offsets;
    if (end - start !== byteLength({ type, shape })) throw new CannotRepack(`${basename(path)} is damaged`);
    return { name, type, shape, read: () => read(8 + headerLength + start, end - start) };
  });
}
