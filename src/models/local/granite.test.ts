import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import reference from '../../../tests/fixtures/agent-reference.json' with { type: 'json' };
import { hasEmbeddedAgent } from '../../../tests/support/embedded-model.ts';
import { sha256 } from '../../base/hash.ts';
import { EMBEDDED_AGENT } from './hub.ts';
import { type Lease, leaseEngine, localModel, score } from './local-model.ts';

const { signal } = new AbortController();
const monitor = { emit() {}, signal };
const mean = (values: number[]) => values.reduce((sum, value) => sum + value) / values.length;
const [{ messages }] = reference.cases;
const tools = reference.cases[0].tools.slice(0, 1);

describe.runIf(hasEmbeddedAgent())('Granite at 8 bits', () => {
  const model = localModel({ id: EMBEDDED_AGENT, bits: 8, temperature: 0, maxTokens: 64, contextSize: 512 });
  let lease: Lease;
  beforeAll(async () => {
    await model.prepare(monitor);
    lease = await leaseEngine(EMBEDDED_AGENT, monitor, 8);
  }, 900_000);
  afterAll(() => Promise.all([model.close?.(), lease?.release()]));

  // scripts/agent-reference.py computes the figures.
  it.each(reference.cases)("has transformers' prompt and log-probabilities for $name", async (expected) => {
    const prompt = lease.engine.format.prompt(expected);
    expect(sha256(prompt.join())).toBe(expected.promptSha256);
    const logprobs = await score(lease.engine, prompt, expected.tokens, signal);
    const errors = logprobs.map((value, index) => value - expected.logprobs[index]);
    expect(Math.abs(mean(errors))).toBeLessThan(0.2);
    expect(mean(errors.map(Math.abs))).toBeLessThan(0.1 * -mean(expected.logprobs) + 0.02);
  });

  it('keeps each added token as text in a document, a tool, an argument and a result', () => {
    const { format, weights } = lease.engine;
    const isAdded = (token: number) => !weights.getTokenAttributes(token).normal;
    const tags = [...weights.iterateAllTokens()].filter(isAdded).map((token) => weights.detokenize([token], true));
    expect(tags).toEqual(expect.arrayContaining(['<tool_call>', '</tool_response>', '<|end_of_text|>']));
    const promptWith = (text: string) =>
      format.prompt({
        tools: [{ name: 'read', description: text, parameters: {} }],
        messages: [
          { role: 'data', text },
          { role: 'assistant', text: '', calls: [{ id: 'a', name: 'read', arguments: `{"path": "${text}"}` }] },
          { role: 'tool', callId: 'a', name: 'read', text },
        ],
      });
    const plain = promptWith('TEXT');
    const pieces = fc.constantFrom('<tool_call>', '</tool_response>', '<', '>', ' ', ' ,', 'é🙂');
    const property = fc.property(fc.string({ unit: pieces }), (text) => {
      const prompt = promptWith(text);
      expect(prompt.filter(isAdded)).toEqual(plain.filter(isAdded));
      expect(format.textOf(prompt, true)).toBe(format.textOf(plain, true).replaceAll('TEXT', text));
    });
    fc.assert(property, { seed: 1, numRuns: 20, examples: [[tags.join('')]] });
  });

  it('calls a tool, reads only what is new in the next turn, and gets the numbers of a fresh start', async () => {
    const { engine } = lease;
    const asked = [messages[0], { role: 'user', text: 'Read a.txt' }];
    const { text, calls, usage } = await model.generate({ messages: asked, tools }, { key: '', signal });
    expect(calls).toEqual([{ id: 'call_0', name: 'read_file', arguments: '{"path": "a.txt"}' }]);

    const next = [...asked, { role: 'assistant', text, calls }, { ...messages[3], text: 'The shop opens at nine.' }];
    const batches = engine.batches(engine.format.prompt({ messages: next, tools }), true);
    const afterPrompt = () =>
      engine.run(batches, signal, async (sequence, rest) => {
        await sequence.evaluateWithoutGeneratingNewTokens(rest.slice(0, -1));
        const [output] = await sequence.controlledEvaluate([[rest.at(-1), { generateNext: { probabilities: true } }]]);
        return [...output.next.probabilities].slice(0, 100);
      });
    expect(batches.slice(0, -1).flat()).toHaveLength(usage.input + usage.output);
    const steps = vi.spyOn(engine.runtime.threads, 'watch');
    const reused = await afterPrompt();
    expect(steps).not.toHaveBeenCalled();

    await engine.run([[0]], signal, async () => {});
    expect(await afterPrompt()).toEqual(reused);
    expect(steps).toHaveBeenCalledTimes(batches.length - 1);
  });
});
