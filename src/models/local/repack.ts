import { open, readFile, stat } from 'node:fs/promises';
import { basename } from 'node:path';
import { z } from 'zod';
import { createAtomically } from '../../base/create-atomically.ts';
import { CannotRepack, parseSupported } from './cannot-repack.ts';
import { inEightBits } from './element-types.ts';
import { byteLength, type Tensor, writeGguf } from './gguf.ts';
import { llamaMetadata, llamaTensors, parseLlamaConfig } from './llama-weights.ts';
import { tokenizerMetadata } from './tokenizer-metadata.ts';

/** Gives the local path of one of a checkpoint's files, or `undefined` if it has no such file. */
export type Checkpoint = (file: string) => Promise<string | undefined>;

const INDEX = 'model.safetensors.index.json';
// The names become paths, so they must not lead out of the folder.
const indexSchema = z.object({ weight_map: z.record(z.string(), z.string().regex(/^\w[\w.-]*\.safetensors$/)) });

/** Writes a Llama or Granite checkpoint as a GGUF file. The small files are checked before any weights are asked for. */
export async function repack(checkpoint: Checkpoint, destination: string, bits?: 8): Promise<void> {
  const configJson = await readText(checkpoint, 'config.json');
  if (configJson === undefined) throw new CannotRepack('it has no config.json');
  const config = parseLlamaConfig(configJson);
  const tokenizer = await tokenizerMetadata((file) => readText(checkpoint, file), config.vocab_size);
  const exact = llamaTensors(config, await readWeights(checkpoint));
  const tensors = bits ? exact.map(inEightBits) : exact;
  await createAtomically(destination, (path) => writeGguf(path, { ...llamaMetadata(config), ...tokenizer }, tensors));
}

async function readWeights(checkpoint: Checkpoint): Promise<Tensor[]> {
  const single = await checkpoint('model.safetensors');
  if (single) return readSafetensors(single);
  const index = await readText(checkpoint, INDEX);
  if (index === undefined) throw new CannotRepack('it has no safetensors weights');
  const tensors: Tensor[] = [];
  for (const shard of new Set(Object.values(parseSupported(indexSchema, INDEX, index).weight_map))) {
    const path = await checkpoint(shard);
    if (!path) throw new CannotRepack(`it has no ${shard}`);
    tensors.push(...(await readSafetensors(path)));
  }
  return tensors;
}

async function readText(checkpoint: Checkpoint, file: string): Promise<string | undefined> {
  const path = await checkpoint(file);
  return path && readFile(path, 'utf8');
}

const size = z.int().nonnegative();
const headerSchema = z.preprocess(
  (header) => Object.fromEntries(Object.entries(header ?? {}).filter(([name]) => name !== '__metadata__')),
  z.record(
    z.string(),
    z.object({ dtype: z.enum(['F32', 'F16', 'BF16']), shape: z.array(size), data_offsets: z.tuple([size, size]) }),
  ),
);

/** Lists a file's tensors without reading their data. */
async function readSafetensors(path: string): Promise<Tensor[]> {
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
