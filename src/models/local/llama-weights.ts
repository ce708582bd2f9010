import { z } from 'zod';
import { CannotRepack, parseSupported } from './cannot-repack.ts';
import type { GgufValue, Tensor } from './gguf.ts';

const count = z.int().positive();
const off = z.literal(false).optional();
const configSchema = z.object({
  model_type: z.literal('llama'),
  hidden_act: z.literal('silu').optional(),
  attention_bias: off,
  mlp_bias: off,
  rope_interleaved: off,
  rope_scaling: z.null().optional(),
  rope_parameters: z.object({ rope_type: z.literal('default'), rope_theta: z.number() }).nullish(),
  quantization_config: z.null().optional(),
  rope_theta: z.number().default(10_000),
  rms_norm_eps: z.number(),
  hidden_size: count,
  intermediate_size: count,
  max_position_embeddings: count,
  num_hidden_layers: count,
  num_attention_heads: count,
  num_key_value_heads: count.nullish(),
  head_dim: count.nullish(),
  vocab_size: count,
  tie_word_embeddings: z.boolean().default(false),
});

export type LlamaConfig = z.infer<typeof configSchema>;

export function parseLlamaConfig(json: string): LlamaConfig {
  return parseSupported(configSchema, 'config.json', json);
}

export function llamaMetadata(config: LlamaConfig): Record<string, GgufValue> {
  const { headSize, keyHeads } = attentionOf(config);
  return {
    'general.architecture': 'llama',
    'llama.vocab_size': config.vocab_size,
    'llama.context_length': config.max_position_embeddings,
    'llama.embedding_length': config.hidden_size,
    'llama.feed_forward_length': config.intermediate_size,
    'llama.block_count': config.num_hidden_layers,
    'llama.attention.head_count': config.num_attention_heads,
    'llama.attention.head_count_kv': keyHeads,
    'llama.attention.key_length': headSize,
    'llama.attention.value_length': headSize,
    'llama.attention.layer_norm_rms_epsilon': { float: config.rms_norm_eps },
    'llama.rope.dimension_count': headSize,
    'llama.rope.freq_base': { float: config.rope_parameters?.rope_theta ?? config.rope_theta },
  };
}

/** The checkpoint's tensors under llama.cpp's names and in its layout. No value changes. */
export function llamaTensors(config: LlamaConfig, source: Tensor[]): Tensor[] {
  const { hidden_size: width, intermediate_size: inner, num_attention_heads: heads, vocab_size: words } = config;
  const { headSize, keyHeads } = attentionOf(config);
  const left = new Map(source.map((tensor) => [tensor.name, tensor]));
  const take = (from: string, to: string, ...shape: number[]): Tensor => {
    const tensor = left.get(`${from}.weight`);
    if (tensor?.shape.join() !== shape.join())
      throw new CannotRepack(`${from} is missing or does not have the shape that config.json gives`);
    left.delete(tensor.name);
    const renamed = { ...tensor, name: `${to}.weight` };
    return shape.length === 1 ? widened(renamed) : renamed;
  };

  const tensors = [take('model.embed_tokens', 'token_embd', words, width), take('model.norm', 'output_norm', width)];
  if (config.tie_word_embeddings) left.delete('lm_head.weight');
  else tensors.push(take('lm_head', 'output', words, width));
  for (let index = 0; index < config.num_hidden_layers; index++) {
    const layer = (from: string, to: string, ...shape: number[]) =>
      take(`model.layers.${index}.${from}`, `blk.${index}.${to}`, ...shape);
    tensors.push(
      layer('input_layernorm', 'attn_norm', width),
      interleaved(layer('self_attn.q_proj', 'attn_q', heads * headSize, width), headSize),
      interleaved(layer('self_attn.k_proj', 'attn_k', keyHeads * headSize, width), headSize),
      layer('self_attn.v_proj', 'attn_v', keyHeads * headSize, width),
      layer('self_attn.o_proj', 'attn_output', width, heads * headSize),
      layer('post_attention_layernorm', 'ffn_norm', width),
      layer('mlp.gate_proj', 'ffn_gate', inner, width),
      layer('mlp.up_proj', 'ffn_up', inner, width),
      layer('mlp.down_proj', 'ffn_down', width, inner),
    );
  }
  // Older checkpoints store the rotary frequencies, which follow from the config.
  const unknown = [...left.keys()].find((name) => !name.endsWith('.inv_freq'));
  if (unknown) throw new CannotRepack(`the tensor ${unknown} is not part of the Llama architecture`);
  return tensors;
}

function attentionOf(config: LlamaConfig) {
  return {
    headSize: config.head_dim ?? config.hidden_size / config.num_attention_heads,
    keyHeads: config.num_key_value_heads ?? config.num_attention_heads,
  };
}

/** Transformers rotates row i of a head with row i + half; llama.cpp rotates neighbours. */
function interleaved(tensor: Tensor, headSize: number): Tensor {
  const read = async () => {
    const bytes = await tensor.read();
    const [rows = 0] = tensor.shape;
    const rowLength = bytes.length / rows;
    const reordered = Array.from({ length: rows }, (_, row) => {
      const place = row % headSize;
      const from = row - place + (place >> 1) + (place % 2) * (headSize / 2);
      return bytes.subarray(from * rowLength, (from + 1) * rowLength);
    });
    return Buffer.concat(reordered);
  };
  return { ...tensor, read };
}

/** llama.cpp takes norms only as 32-bit floats. */
function widened(tensor: Tensor): Tensor {
  if (tensor.type === 'F32') return tensor;
  const read = async () => {
    const narrow = await tensor.read();
    const wide = Buffer.alloc(narrow.length * 2);
    for (let at = 0; at < narrow.length; at += 2) {
      const bits = narrow.readUInt16LE(at);
      if (tensor.type === 'BF16') wide.writeUInt16LE(bits, at * 2 + 2);
      else wide.writeFloatLE(halfFloat(bits), at * 2);
    }
    return wide;
  };
  return { ...tensor, type: 'F32', read };
}

function halfFloat(bits: number): number {
  const sign = bits >> 15 ? -1 : 1;
  const exponent = (bits >> 10) & 31;
  const fraction = (bits & 1023) / 1024;
  if (exponent === 31) return fraction ? Number.NaN : sign * Number.POSITIVE_INFINITY;
  return sign * (exponent === 0 ? fraction * 2 ** -14 : (1 + fraction) * 2 ** (exponent - 15));
}
