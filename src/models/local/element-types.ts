import { byteLength, type Tensor } from './gguf.ts';

/** Q8_0 keeps this many weights as signed bytes, after one 16-bit scale. */
const BLOCK = 32;
const BLOCK_BYTES = 34;

/** llama.cpp takes norms only as 32-bit floats. */
export function widened(tensor: Tensor): Tensor {
  const read = async () => {
    const wide = Buffer.alloc(byteLength({ type: 'F32', shape: tensor.shape }));
    const valueAt = await valuesOf(tensor);
    for (let index = 0; index < wide.length / 4; index++) wide.writeFloatLE(valueAt(index), index * 4);
    return wide;
  };
  return { ...tensor, type: 'F32', read };
}

/** A matrix in Q8_0, rounded as llama.cpp rounds. Norms, and rows that are no whole number of blocks, stay as they are. */
export function inEightBits(tensor: Tensor): Tensor {
  const [, columns] = tensor.shape;
  if (!columns || columns % BLOCK !== 0) return tensor;
  const read = async () => {
    const packed = Buffer.alloc(byteLength({ type: 'Q8_0', shape: tensor.shape }));
    const valueAt = await valuesOf(tensor);
    const block = new Float32Array(BLOCK);
    for (let at = 0, first = 0; at < packed.length; at += BLOCK_BYTES, first += BLOCK) {
      let largest = 0;
      for (let index = 0; index < BLOCK; index++) {
        block[index] = valueAt(first + index);
        largest = Math.max(largest, Math.abs(block[index] as number));
      }
      const scale = Math.fround(largest / 127);
      const inverse = scale ? Math.fround(1 / scale) : 0;
      packed.writeUInt16LE(halfBits(scale), at);
      for (let index = 0; index < BLOCK; index++) {
        const scaled = Math.fround((block[index] as number) * inverse);
        // Half a step further from zero, and then cut to a whole number, with no branch to mispredict.
        packed[at + 2 + index] = (scaled + Number(scaled > 0) - 0.5) | 0;
      }
    }
    return packed;
  };
  return { ...tensor, type: 'Q8_0', read };
}

async function valuesOf({ type, read }: Tensor): Promise<(index: number) => number> {
  const bytes = await read();
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  if (type === 'F32') return (index) => view.getFloat32(index * 4, true);
  const values = SIXTEEN_BITS[type as 'F16' | 'BF16'];
  return (index) => values[view.getUint16(index * 2, true)] as number;
}

/** The value of every pattern of bits. */
const SIXTEEN_BITS = {
  BF16: new Float32Array(new Uint32Array(2 ** 16).map((_, bits) => bits << 16).buffer),
  F16: new Float32Array(2 ** 16).map((_, bits) => halfFloat(bits)),
};

function halfFloat(bits: number): number {
  const sign = bits >> 15 ? -1 : 1;
  const exponent = (bits >> 10) & 31;
  const fraction = (bits & 1023) / 1024;
  if (exponent === 31) return fraction ? Number.NaN : sign * Number.POSITIVE_INFINITY;
  return sign * (exponent === 0 ? fraction * 2 ** -14 : (1 + fraction) * 2 ** (exponent - 15));
}

/** The nearest 16-bit float to a scale, which is never negative. A tie goes to the even one. */
function halfBits(value: number): number {
  const exponent = Math.max(-14, Math.floor(Math.log2(value)));
  const steps = value * 2 ** (10 - exponent);
  const rounded = steps % 2 === 0.5 ? Math.floor(steps) : Math.round(steps);
  return (exponent + 14) * 1024 + rounded;
}
