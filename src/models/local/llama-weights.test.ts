import { expect, it } from 'vitest';
import { llamaMetadata, llamaTensors, parseLlamaConfig } from './llama-weights.ts';

const granite = (changes = {}) =>
  parseLlamaConfig(
    JSON.stringify({
      model_type: 'granitemoehybrid',
      layer_types: ['attention'],
      num_local_experts: 0,
      position_embedding_type: 'rope',
      hidden_size: 2,
      intermediate_size: 9,
      shared_intermediate_size: 1,
      num_hidden_layers: 1,
      num_attention_heads: 1,
      vocab_size: 2,
      max_position_embeddings: 8,
      rms_norm_eps: 1e-5,
      tie_word_embeddings: true,
      attention_multiplier: 0.5,
      embedding_multiplier: 12,
      residual_multiplier: 0.25,
      logits_scaling: 4,
      ...changes,
    }),
  );

it("carries Granite's four scales", () => {
  expect(llamaMetadata(granite())).toMatchObject({
    'general.architecture': 'granite',
    'granite.feed_forward_length': 1,
    'granite.attention.scale': { float: 0.5 },
    'granite.embedding_scale': { float: 12 },
    'granite.residual_scale': { float: 0.25 },
    'granite.logit_scale': { float: 4 },
  });
});

it("splits Granite's joint matrix into gate and up", async () => {
  const layer = {
    input_layernorm: [2],
    post_attention_layernorm: [2],
    ...Object.fromEntries([...'qkvo'].map((name) => [`self_attn.${name}_proj`, [2, 2]])),
    'shared_mlp.input_linear': [2, 2],
    'shared_mlp.output_linear': [2, 1],
  };
  const shapes = [
    ['embed_tokens', [2, 2]],
    ['norm', [2]],
    ...Object.entries(layer).map(([name, shape]) => [`layers.0.${name}`, shape]),
  ];
  const read = async () => Buffer.from('gateupup');
  const source = shapes.map(([name, shape]) => ({ name: `model.${name}.weight`, type: 'BF16', shape, read }));
  const halves = llamaTensors(granite(), source).slice(-3, -1);
  expect(await Promise.all(halves.map(async (half) => [half.name, half.shape, String(await half.read())]))).toEqual([
    ['blk.0.ffn_gate.weight', [1, 2], 'gate'],
    ['blk.0.ffn_up.weight', [1, 2], 'upup'],
  ]);
});

it.each([
  [{ layer_types: ['attention', 'mamba'] }, /hybrid Granite, with Mamba layers/],
  [{ layer_types: undefined }, /Mamba layers/],
  [{ num_local_experts: 64 }, /mixture of experts/],
  [{ num_local_experts: undefined }, /mixture of experts/],
  [{ position_embedding_type: 'nope' }, /position_embedding_type/],
  // A hybrid has no rotary positions, and that must not hide the cause.
  [{ layer_types: ['mamba'], position_embedding_type: 'nope', rope_theta: null }, /Mamba layers/],
])('refuses a Granite with %j', (changes, message) => expect(() => granite(changes)).toThrow(message));
