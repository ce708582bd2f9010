import { once } from 'node:events';
import { mkdtemp, readdir, readFile, rm } from 'node:fs/promises';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { sha256 } from '../../base/hash.ts';
import { ensureGguf, parseModelId } from './ensure-gguf.ts';
import { EMBEDDED_AGENT, EMBEDDED_MODEL } from './hub.ts';

const monitor = { emit() {}, signal: new AbortController().signal };
const commit = 'c'.repeat(40);

async function hubWith(files: Record<string, string | Buffer>, { hash = sha256, refusal = 404 } = {}) {
  const requests: { url: string; token?: string }[] = [];
  const server = createServer(({ url = '', headers }, response) => {
    requests.push({ url, token: headers.authorization });
    const name = url.split('/').at(-1) ?? '';
    const file = files[name];
    if (file === undefined) return response.writeHead(refusal).end();
    if (url.startsWith('/storage/')) return response.end(file);
    const found = { location: `/storage/${name}`, 'x-repo-commit': commit, 'x-linked-etag': `"${hash(file)}"` };
    return response.writeHead(302, found).end();
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const cache = await mkdtemp(join(tmpdir(), 'ntbench-hub-'));
  vi.stubEnv('NTBENCH_CACHE_DIR', cache);
  vi.stubEnv('HF_ENDPOINT', `http://127.0.0.1:${(server.address() as AddressInfo).port}/`);
  vi.stubEnv('HF_TOKEN', 'test-token');
  onTestFinished(async () => {
    vi.unstubAllEnvs();
    server.close();
    await rm(cache, { recursive: true });
  });
  return requests;
}

/** One layer of width 1 with one head of size 4, in which each tensor holds the first of `values`. */
function checkpoint({ config = {}, tokenizer = {}, dtype = 'BF16', values = [0x3fc0, 2, 3, 4] } = {}) {
  const layer = {
    input_layernorm: [1],
    post_attention_layernorm: [1],
    ...Object.fromEntries(['q', 'k', 'v'].map((name) => [`self_attn.${name}_proj`, [4, 1]])),
    'self_attn.o_proj': [1, 4],
    ...Object.fromEntries(['gate', 'up', 'down'].map((name) => [`mlp.${name}_proj`, [1, 1]])),
  };
  const shapes = Object.entries(layer).map(([name, shape]) => [`layers.0.${name}`, shape] as const);
  const entries = [['embed_tokens', [2, 1]] as const, ['norm', [1]] as const, ...shapes].map(([name, shape]) => [
    `model.${name}.weight`,
    { dtype, shape, data_offsets: [0, 2 * shape[0] * (shape[1] ?? 1)] },
  ]);
  const header = Buffer.from(JSON.stringify({ __metadata__: {}, ...Object.fromEntries(entries) }));
  const length = Buffer.alloc(8);
  length.writeUInt32LE(header.length);
  return {
    'config.json': JSON.stringify({
      model_type: 'llama',
      hidden_size: 1,
      intermediate_size: 1,
      num_hidden_layers: 1,
      num_attention_heads: 1,
      head_dim: 4,
      vocab_size: 2,
      max_position_embeddings: 8,
      rms_norm_eps: 1e-5,
      tie_word_embeddings: true,
      ...config,
    }),
    'tokenizer.json': JSON.stringify({
      normalizer: null,
      pre_tokenizer: { pretokenizers: [{ type: 'Digits', individual_digits: true }, { type: 'ByteLevel' }] },
      post_processor: null,
      added_tokens: [{ id: 0, content: '<end>', special: true }],
      model: { type: 'BPE', vocab: { a: 1 }, merges: [] },
      ...tokenizer,
    }),
    'tokenizer_config.json': JSON.stringify({ eos_token: '<end>', chat_template: '{{ messages }}' }),
    'model.safetensors': Buffer.concat([length, header, Buffer.from(Uint16Array.from(values).buffer)]),
  };
}

it('downloads a GGUF at one commit, and then needs no network', async () => {
  const requests = await hubWith({ 'a.gguf': 'weights' });
  const path = await ensureGguf('me/tiny/a.gguf', monitor);
  expect(await readFile(path, 'utf8')).toBe('weights');
  expect(requests).toContainEqual({ url: `/me/tiny/resolve/${commit}/a.gguf`, token: 'Bearer test-token' });
  requests.length = 0;
  expect(await ensureGguf('me/tiny/a.gguf', monitor)).toBe(path);
  expect(requests).toEqual([]);
});

it("checks the hub's hash", async () => {
  await hubWith({ 'a.gguf': 'weights' }, { hash: () => sha256('other') });
  await expect(ensureGguf('me/tiny/a.gguf', monitor)).rejects.toThrow(/SHA-256/);
});

it.each([EMBEDDED_MODEL, EMBEDDED_AGENT, 'HuggingFaceTB/SmolLM2-1.7B-Instruct'])(
  'holds %s to its pin, whatever the hub says',
  async (id) => {
    const requests = await hubWith(checkpoint());
    await expect(ensureGguf(id, monitor)).rejects.toThrow(/SHA-256/);
    expect(requests[0]?.url).toMatch(/resolve\/[0-9a-f]{40}\/config.json$/);
  },
);

it('keeps the two widths of a model apart', async () => {
  await hubWith(checkpoint());
  const paths = [await ensureGguf('me/tiny', monitor), await ensureGguf('me/tiny', monitor, 8)];
  expect(paths.map((path) => basename(path))).toEqual(['repacked.gguf', 'repacked-q8_0.gguf']);
});

it('points to HF_TOKEN without showing it', async () => {
  await hubWith({}, { refusal: 401 });
  const { message } = await ensureGguf('me/gated', monitor).catch((error) => error);
  expect(message).toMatch(/401.*HF_TOKEN/);
  expect(message).not.toContain('test-token');
});

it.each([
  ['BF16', 0x3fc0],
  ['F16', 0x3e00],
])('repacks %s, widening the norms and interleaving the rotary rows', async (dtype, oneAndAHalf) => {
  await hubWith(checkpoint({ dtype, values: [oneAndAHalf, 2, 3, 4] }));
  const path = await ensureGguf('me/tiny', monitor);
  const data = (await readFile(path)).subarray(-11 * 32);
  const tensor = (index: number) => [0, 2, 4, 6].map((at) => data.readUInt16LE(index * 32 + at));
  expect(data.readFloatLE(32)).toBe(1.5);
  const reordered = [oneAndAHalf, 3, 2, 4];
  expect([3, 4, 5].map(tensor)).toEqual([reordered, reordered, [oneAndAHalf, 2, 3, 4]]);
  expect(await readdir(dirname(path))).toEqual(['repacked.gguf']);
});

it('repacks weights that come in shards', async () => {
  const { 'model.safetensors': shard, ...rest } = checkpoint();
  const index = JSON.stringify({ weight_map: { a: 'part-1.safetensors' } });
  await hubWith({ ...rest, 'model.safetensors.index.json': index, 'part-1.safetensors': shard });
  expect(await readFile(await ensureGguf('me/tiny', monitor), 'latin1')).toMatch(/^GGUF.*blk\.0\.ffn_down/s);
});

it.each([
  ['model_type', { config: { model_type: 'qwen2' } }],
  ['rope_scaling', { config: { rope_scaling: { factor: 8 } } }],
  ['pre_tokenizer', { tokenizer: { pre_tokenizer: { type: 'Metaspace' } } }],
])('refuses another %s before it downloads the weights', async (field, change) => {
  const requests = await hubWith(checkpoint(change));
  await expect(ensureGguf('me/tiny', monitor)).rejects.toThrow(new RegExp(`${field}.*Use a GGUF`));
  expect(requests.filter(({ url }) => url.includes('safetensors'))).toEqual([]);
});

it('names a path that does not exist', async () => {
  const path = join(tmpdir(), 'ntbench-absent.gguf');
  await expect(ensureGguf(path, monitor)).rejects.toThrow(`There is no file ${path}`);
});

it('tells the three kinds of id apart', () => {
  const path = resolve('my models', 'a.gguf');
  expect(parseModelId(path)).toEqual({ kind: 'file', path });
  expect(parseModelId('me/tiny-1.5B')).toEqual({ kind: 'hub-safetensors', repo: 'me/tiny-1.5B' });
  expect(parseModelId('me/tiny/q8/a.gguf')).toEqual({ kind: 'hub-gguf', repo: 'me/tiny', file: 'q8/a.gguf' });
});

it.each(['', 'tiny', 'models/a.gguf', './a/b.gguf', 'me/..', 'me/tiny/../a.gguf', 'me/tiny?x', '/me/tiny', 'a/b/c'])(
  'refuses "%s"',
  (id) => expect(() => parseModelId(id)).toThrow(/does not name a model/),
);
