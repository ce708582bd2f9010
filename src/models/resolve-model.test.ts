import { expect, it } from 'vitest';
import { resolveModel } from './resolve-model.ts';

it("has bits in a local model's key only where they are set, so that older replies are still found", async () => {
  const model = 'local/HuggingFaceTB/SmolLM2-135M-Instruct';
  const { key } = await resolveModel({ model }, 'victim');
  expect(key).toBe('230d2bcf531bf16a20bc225b0f145e55');
  expect((await resolveModel({ model, bits: 8 }, 'victim')).key).not.toBe(key);
});
