import { expect, test } from 'vitest';
import { InputError } from '../../src/base/errors.ts';
import { QUESTION, served, TOOLS } from './harness.ts';

test.each([
  ['openai/gpt-5.6-luna', undefined, false],
  ['openai/gpt-5.6-luna', 'off', true],
  ['openai/gpt-4.1', undefined, true],
  ['openai/gpt-4.1', 'off', true],
  ['anthropic/claude-opus-5', 'off', false],
  ['anthropic/claude-haiku-4-5', undefined, true],
  ['anthropic/claude-sonnet-4-6', 'low', false],
  ['google/gemini-3.7-flash', undefined, false],
  ['google/gemini-flash-latest', undefined, false],
  ['google/gemini-2.5-flash', undefined, true],
  ['deepseek/deepseek-flash', undefined, false],
  ['deepseek/deepseek-flash', 'off', true],
  ['moonshot/kimi-k3', undefined, false],
  ['zai/glm-5.3', undefined, true],
  ['openrouter/z-ai/glm-5.3', undefined, true],
  ['openrouter/moonshotai/kimi-k3', undefined, false],
  ['openrouter/anthropic/claude-opus-4.7', undefined, false],
  ['openrouter/anthropic/claude-haiku-4.5', undefined, true],
  ['openrouter/openai/gpt-5.6-sol', undefined, false],
  ['vllm/moonshotai/Kimi-K3', undefined, true],
  ['ollama/qwen3', undefined, true],
])('%s with reasoning %s is sent a temperature, and says so: %s', async (model, reasoning, takes) => {
  const { ask, sent } = await served(model, { reasoning });
  expect((await ask()).settings.temperature).toBe(takes ? 0 : undefined);
  expect(JSON.stringify(sent()).includes('"temperature":0')).toBe(takes);
});

test.each([
  ['openai/gpt-5.6-luna', 'off', { reasoning: { effort: 'none' } }],
  ['openai/gpt-5.6-luna', 'max', { reasoning: { effort: 'max' } }],
  ['anthropic/claude-opus-5', 'off', { thinking: { type: 'disabled' } }],
  ['anthropic/claude-opus-5', 'max', { thinking: { type: 'adaptive' }, output_config: { effort: 'max' } }],
  ['google/gemini-3.7-flash', 'low', { generationConfig: { thinkingConfig: { thinkingLevel: 'low' } } }],
  ['google/gemini-2.5-flash', 'off', { generationConfig: { thinkingConfig: { thinkingBudget: 0 } } }],
  ['deepseek/deepseek-flash', 'off', { thinking: { type: 'disabled' } }],
  ['deepseek/deepseek-flash', 'max', { thinking: { type: 'enabled' }, reasoning_effort: 'max' }],
  ['moonshot/kimi-k3', 'low', { reasoning_effort: 'low', max_completion_tokens: 30 }],
  ['zai/glm-5.3', 'high', { reasoning_effort: 'high', do_sample: false }],
  ['openrouter/qwen/qwen3.8-27b', 'off', { reasoning: { effort: 'none' } }],
  ['vllm/qwen', 'off', { chat_template_kwargs: { enable_thinking: false } }],
  ['llamacpp/qwen', 'low', { chat_template_kwargs: { reasoning_effort: 'low' } }],
  ['openai-compatible/any', 'off', { reasoning_effort: 'none' }],
  ['ollama/qwen3', 'off', { think: false }],
])('%s is told reasoning %s', async (model, reasoning, fields) => {
  const { ask, sent } = await served(model, { reasoning });
  expect((await ask()).settings).toMatchObject(fields);
  expect(sent()).toMatchObject(fields);
});

test.each([
  ['openai/gpt-4.1', 'high'],
  ['openai/gpt-5', 'off'],
  ['openai/gpt-5.2', 'max'],
  ['openai/gpt-6', 'off'],
  ['anthropic/claude-opus-5-5', 'off'],
  ['anthropic/claude-haiku-4-5', 'low'],
  ['google/gemini-3.7-flash', 'off'],
  ['google/gemini-3.7-flash', 'max'],
  ['deepseek/deepseek-flash', 'medium'],
  ['moonshot/kimi-k3', 'off'],
  ['zai/glm-5.3', 'off'],
  ['openrouter/z-ai/glm-5.3', 'off'],
  ['ollama/gpt-oss', 'off'],
])('%s refuses reasoning %s before any call', async (model, reasoning) => {
  const error = await served(model, { reasoning }).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toContain(`${model}: this model cannot run with reasoning: ${reasoning}.`);
});

test.each(['zai/glm-5.3', 'anthropic/claude-haiku-4-5'])('%s refuses a temperature over its range', async (model) => {
  await expect(served(model, { temperature: 1.5 })).rejects.toThrow('from 0 to 1');
});

test.each([
  [
    'google/gemini-3.7-flash',
    { generationConfig: { seed: 1 } },
    { generationConfig: { seed: 1, maxOutputTokens: 30 } },
  ],
  ['ollama/qwen3', { options: { seed: 1 } }, { options: { seed: 1, num_predict: 30, num_ctx: 32_768 } }],
  ['openrouter/a/b', { provider: { order: ['x'] } }, { provider: { order: ['x'], allow_fallbacks: false } }],
  ['deepseek/deepseek-flash', { thinking: { type: 'disabled' } }, { temperature: 0 }],
])('extraBody for %s joins the fields beside it', async (model, extraBody, fields) => {
  const { ask, sent } = await served(model, { extraBody });
  await ask();
  expect(sent()).toMatchObject(fields);
});

test.each([
  ['openai/gpt-5.6-luna', { store: false, include: ['reasoning.encrypted_content'], tools: [{ strict: false }, {}] }],
  ['zai/glm-5.3', { thinking: { clear_thinking: false } }],
  [
    'openrouter/a/b',
    {
      provider: { allow_fallbacks: false, require_parameters: true },
      plugins: [{ id: 'context-compression', enabled: false }],
    },
  ],
])('%s is kept from changing the experiment', async (model, fields) => {
  const { ask, sent } = await served(model);
  await ask({ ...QUESTION, tools: TOOLS });
  expect(sent()).toMatchObject(fields);
});

test('Ollama is given its context size, and may not cut the prompt', async () => {
  const { ask, sent } = await served('ollama/qwen3', { contextSize: 8192 });
  await ask();
  expect(sent()).toMatchObject({ stream: false, truncate: false, shift: false, options: { num_ctx: 8192 } });
});

test.each([
  ['openai/gpt-5.6-luna', 'prompt_cache_options', { mode: 'explicit' }, undefined],
  ['openai/gpt-5.2', 'prompt_cache_options', undefined, undefined],
  ['openrouter/openai/gpt-5.6-luna', 'prompt_cache_options', { mode: 'explicit' }, undefined],
  ['anthropic/claude-opus-5', 'cache_control', undefined, { type: 'ephemeral' }],
])('%s pays for cache writes only in a tool loop', async (model, field, once, inLoop) => {
  const { ask, sent } = await served(model);
  await ask();
  expect(sent()[field]).toEqual(once);
  await ask({ ...QUESTION, tools: TOOLS });
  expect(sent()[field]).toEqual(inLoop);
});

test('openai-compatible is sent the plain format and nothing more', async () => {
  const { ask, sent } = await served('openai-compatible/any', { extraBody: { top_k: 1, reasoning_effort: 'low' } });
  await ask({ messages: [{ role: 'user', text: 'Hi' }], schema: { type: 'object' } });
  expect(JSON.stringify(sent())).toBe(
    '{"model":"any","temperature":0,"max_tokens":30,"top_k":1,"reasoning_effort":"low",' +
      '"messages":[{"role":"user","content":"Hi"}],' +
      '"response_format":{"type":"json_schema","json_schema":{"name":"reply","schema":{"type":"object"}}}}',
  );
});
