import { z } from 'zod';
import { CannotRepack, parseSupported } from './cannot-repack.ts';
import { widened } from './element-types.ts';
import type { GgufValue, Tensor } from './gguf.ts';

const count = z.int().positive();
const off = z.literal(false).optional();
const llamaSchema = z.object({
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

/** Granite 4 without its Mamba layers and experts is a Llama with four scales. */
const graniteSchema = llamaSchema.extend({
  model_type: z.literal('granitemoehybrid'),
  position_embedding_type: z.literal('rope'),
  shared_intermediate_size: count,
  attention_multiplier: z.number().positive(),
  embedding_multiplier: z.number().positive(),
  residual_multiplier: z.number().positive(),
  logits_scaling: z.number().positive(),
});

const kindSchema = z.object({
  model_type: z.string(),
  layer_types: z.array(z.string()).nullish(),
  num_local_experts: z.int().nullish(),
});

const configSchema = z.discriminatedUnion('model_type', [llamaSchema, graniteSchema]);

export type LlamaConfig = z.infer<typeof configSchema>;

export function parseLlamaConfig(json: string): LlamaConfig {
  const {
    model_type: type,
    layer_types: layers,
    num_local_experts: experts,
  } = parseSupported(kindSchema, 'config.json', json);
  if (type === 'granitemoehybrid') {
    // Where a key is left out, transformers takes Mamba layers and eight experts.
    if (!layers?.every((layer) => layer === 'attention'))
      throw new CannotRepack('it is a hybrid Granite, with Mamba layers');
    if (experts !== 0) throw new CannotRepack('it is a Granite with a mixture of experts');
  }
  return parseSupported(configSchema, 'config.json', json);
}

export function llamaMetadata(config: LlamaConfig): Record<string, GgufValue> {
  const { headSize, keyHeads } = attentionOf(config);
  const architecture = config.model_type === 'llama' ? 'llama' : 'granite';
  const settings = {
    vocab_size: config.vocab_size,
    context_length: config.max_position_embeddings,
    embedding_length: config.hidden_size,
    feed_forward_length: innerSize(config),
    block_count: config.num_hidden_layers,
    'attention.head_count': config.num_attention_heads,
    'attention.head_count_kv': keyHeads,
    'attention.key_length': headSize,
    'attention.value_length': headSize,
    'attention.layer_norm_rms_epsilon': { float: config.rms_norm_eps },
    'rope.dimension_count': headSize,
    'rope.freq_base': { float: config.rope_parameters?.rope_theta ?? config.rope_theta },
    ...(config.model_type !== 'llama' && {
      'attention.scale': { float: config.attention_multiplier },
      embedding_scale: { float: config.embedding_multiplier },
      residual_scale: { float: config.residual_multiplier },
      logit_scale: { float: config.logits_scaling },
    }),
  };
  const named = Object.entries(settings).map(([name, value]) => [`${architecture}.${name}`, value]);
  return { 'general.architecture': architecture, ...Object.fromEntries(named) };
}

/** The checkpoint's tensors under llama.cpp's names and in its layout. No value changes. */
export function llamaTensors(config: LlamaConfig, source: Tensor[]): Tensor[] {
  const { hidden_size: width, num_attention_heads: heads, vocab_size: words } = config;
  const inner = innerSize(config);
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
    );
    if (config.model_type === 'llama') {
      tensors.push(
        layer('mlp.gate_proj', 'ffn_gate', inner, width),
        layer('mlp.up_proj', 'ffn_up', inner, width),
        layer('mlp.down_proj', 'ffn_down', width, inner),
      );
    } else {
      const both = layer('shared_mlp.input_linear', 'ffn_gate', 2 * inner, width);
      tensors.push(
        half(both, 0),
        { ...half(both, 1), name: `blk.${index}.ffn_up.weight` },
        layer('shared_mlp.output_linear', 'ffn_down', width, inner),
      );
    }
  }
  // Older checkpoints store the rotary frequencies, which follow from the config.
  const unknown = [...left.keys()].find((name) => !name.endsWith('.inv_freq'));
  if (unknown) throw new CannotRepack(`the tensor ${unknown} is not part of the Llama architecture`);
  return tensors;
}

function innerSize(config: LlamaConfig): number {
  return config.model_type === 'llama' ? config.intermediate_size : config.shared_intermediate_size;
}

/** The first or the second half of a matrix's rows. */
function half(tensor: Tensor, which: 0 | 1): Tensor {
  const [rows = 0, columns = 0] = tensor.shape;
  const read = async () => {
    const bytes = await tensor.read();
    return bytes.subarray((which * bytes.length) / 2, ((which + 1) * bytes.length) / 2);
  };
  return { ...tensor, shape: [rows / 2, columns], read };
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
