import { open } from 'node:fs/promises';

/** Whole numbers are written as unsigned; a float must be marked, since JavaScript cannot tell 1 from 1.0. */
export type GgufValue = string | boolean | number | { float: number } | { strings: string[] } | { integers: number[] };

const ELEMENT_TYPES = {
  F32: { code: 0, bytes: 4 },
  F16: { code: 1, bytes: 2 },
  BF16: { code: 30, bytes: 2 },
  Q8_0: { code: 8, bytes: 34 / 32 },
} as const;

type ElementType = keyof typeof ELEMENT_TYPES;

export interface Tensor {
  name: string;
  type: ElementType;
  /** Outermost dimension first, as in safetensors. */
  shape: number[];
  /** Called when the tensor's turn comes, so that only one is in memory. */
  read(): Promise<Buffer>;
}

const VERSION = 3;
const ALIGNMENT = 32;
const VALUE_TYPES = { uint32: 4, int32: 5, float32: 6, boolean: 7, string: 8, array: 9 };

export function byteLength({ type, shape }: Pick<Tensor, 'type' | 'shape'>): number {
  return shape.reduce((size, dimension) => size * dimension, ELEMENT_TYPES[type].bytes);
}

export async function writeGguf(path: string, metadata: Record<string, GgufValue>, tensors: Tensor[]): Promise<void> {
  const file = await open(path, 'w');
  const writeAligned = async (bytes: Buffer) => {
    await file.appendFile(bytes);
    await file.appendFile(Buffer.alloc(aligned(bytes.length) - bytes.length));
  };
  try {
    await writeAligned(header(metadata, tensors));
    for (const tensor of tensors) {
      const bytes = await tensor.read();
      if (bytes.length !== byteLength(tensor))
        throw new RangeError(`Tensor ${tensor.name} has ${bytes.length} bytes; its shape needs ${byteLength(tensor)}`);
      await writeAligned(bytes);
    }
    await file.sync();
  } finally {
    await file.close();
  }
}

function header(metadata: Record<string, GgufValue>, tensors: Tensor[]): Buffer {
  const entries = Object.entries(metadata);
  const parts = [Buffer.from('GGUF'), int32(VERSION), int64(tensors.length), int64(entries.length)];
  for (const [key, value] of entries) parts.push(text(key), Buffer.concat(typed(value)));
  let offset = 0;
  for (const tensor of tensors) {
    const { name, shape, type } = tensor;
    parts.push(text(name), int32(shape.length), ...shape.toReversed().map(int64));
    parts.push(int32(ELEMENT_TYPES[type].code), int64(offset));
    offset += aligned(byteLength(tensor));
  }
  return Buffer.concat(parts);
}

function typed(value: GgufValue): Buffer[] {
  if (typeof value === 'string') return [int32(VALUE_TYPES.string), text(value)];
  if (typeof value === 'boolean') return [int32(VALUE_TYPES.boolean), Buffer.of(Number(value))];
  if (typeof value === 'number') return [int32(VALUE_TYPES.uint32), int32(value)];
  if ('float' in value) return [int32(VALUE_TYPES.float32), float32(value.float)];
  const [type, items] =
    'strings' in value ? [VALUE_TYPES.string, value.strings.map(text)] : [VALUE_TYPES.int32, value.integers.map(int32)];
  return [int32(VALUE_TYPES.array), int32(type), int64(items.length), Buffer.concat(items)];
}

function aligned(length: number): number {
  return Math.ceil(length / ALIGNMENT) * ALIGNMENT;
}

function text(value: string): Buffer {
  return Buffer.concat([int64(Buffer.byteLength(value)), Buffer.from(value)]);
}

function int32(value: number): Buffer {
  const bytes = Buffer.allocUnsafe(4);
  bytes.writeUInt32LE(value >>> 0);
  return bytes;
}

function int64(value: number): Buffer {
  const bytes = Buffer.allocUnsafe(8);
  bytes.writeBigUInt64LE(BigInt(value));
  return bytes;
}

function float32(value: number): Buffer {
  const bytes = Buffer.allocUnsafe(4);
  bytes.writeFloatLE(value);
  return bytes;
}
