import { readFile } from 'node:fs/promises';
import { z } from 'zod';
import { createAtomically } from '../../base/create-atomically.ts';
import { CannotRepack, parseSupported } from './cannot-repack.ts';
import { type Tensor, writeGguf } from './gguf.ts';
import { llamaMetadata, llamaTensors, parseLlamaConfig } from './llama-weights.ts';
import { readSafetensors } from './safetensors.ts';
import { tokenizerMetadata } from './tokenizer-metadata.ts';

/** Gives the local path of one of a checkpoint's files, or `undefined` if it has no such file. */
export type Checkpoint = (file: string) => Promise<string | undefined>;

const INDEX = 'model.safetensors.index.json';
// The names become paths, so they must not lead out of the folder.
const indexSchema = z.object({ weight_map: z.record(z.string(), z.string().regex(/^\w[\w.-]*\.safetensors$/)) });

/** Writes a Llama checkpoint as a GGUF file. The small files are checked before any weights are asked for. */
export async function repack(checkpoint: Checkpoint, destination: string): Promise<void> {
  const configJson = await readText(checkpoint, 'config.json');
  if (configJson === undefined) throw new CannotRepack('it has no config.json');
  const config = parseLlamaConfig(configJson);
  const tokenizer = await tokenizerMetadata((file) => readText(checkpoint, file), config.vocab_size);
  const tensors = llamaTensors(config, await readWeights(checkpoint));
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
