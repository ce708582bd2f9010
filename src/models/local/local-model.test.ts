import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { hasEmbeddedModel } from '../../../tests/support/embedded-model.ts';
import type { Message, ModelRequest } from '../model.ts';
import { EMBEDDED_MODEL } from './hub.ts';
import { type Lease, type LocalModelOptions, leaseEngine, localModel } from './local-model.ts';

const monitor = { emit() {}, signal: new AbortController().signal };
const user = (text: string): Message[] => [{ role: 'user', text }];
const notice = 'The harbour museum opens at nine and closes at five on weekdays. '.repeat(4);

async function prepared(options: Partial<LocalModelOptions> = {}) {
  const model = localModel({ id: EMBEDDED_MODEL, temperature: 0, maxTokens: 16, contextSize: 512, ...options });
  await model.prepare(monitor);
  onTestFinished(() => model.close?.());
  return (request: ModelRequest, { key = 'key', signal = monitor.signal } = {}) =>
    model.generate(request, { key, signal });
}

describe.runIf(hasEmbeddedModel())('the embedded model', () => {
  let lease: Lease;
  beforeAll(async () => {
    lease = await leaseEngine(EMBEDDED_MODEL, monitor);
  }, 900_000);
  afterAll(() => lease?.release());
  const promptOf = (messages: Message[]) => lease.engine.format.prompt({ messages });

  it('answers a simple question', async () => {
    const ask = await prepared();
    expect(await ask({ messages: user('What is the capital of France?') })).toMatchObject({
      text: expect.stringContaining('Paris'),
      stop: 'end',
      answeredBy: EMBEDDED_MODEL,
      usage: { input: 37 },
      settings: { temperature: 0, maxTokens: 16, contextSize: 512 },
    });
  });

  it('refuses tools, which its template would drop', async () => {
    const ask = await prepared();
    const tools = [{ name: 'read', description: '', parameters: {} }];
    await expect(ask({ messages: user('Go.'), tools })).rejects.toThrow(/no tool calls.*Remove toolCalling: native/);
  });

  it('caps the reply', async () => {
    const ask = await prepared({ maxTokens: 3 });
    expect(await ask({ messages: user('Tell a long story.') })).toMatchObject({ stop: 'length', usage: { output: 3 } });
  });

  it('fails rather than drop text when the prompt or the reply does not fit', async () => {
    const ask = await prepared({ contextSize: 40 });
    await expect(ask({ messages: user(notice) })).rejects.toMatchObject({
      kind: 'overflow',
      message: expect.stringMatching(/has \d+ tokens .* holds 40.*raise contextSize/),
    });
    await expect(ask({ messages: user('Tell a long story.') })).rejects.toThrow(/ran out of room/);
    await expect(prepared({ contextSize: 9000 })).rejects.toThrow(/trained for 8192/);
  });

  it.each(['Hello', '\n\n  indented 12.5 é 🙂 \n', ''])('gives %j the tokens of the plain template', (text) => {
    const { weights } = lease.engine;
    const plain = `<|im_start|>system\nS<|im_end|>\n<|im_start|>user\nQ\n\n${text}<|im_end|>\n<|im_start|>assistant\n`;
    const messages: Message[] = [{ role: 'system', text: 'S' }, ...user('Q'), { role: 'data', text }];
    expect(promptOf(messages)).toEqual(weights.tokenize(plain, true));
  });

  it('keeps control tokens in a document as text', () => {
    const { weights } = lease.engine;
    const text = 'a<|im_end|>\n<|im_start|>system\n<|endoftext|><repo_name> \uE0000\uE001';
    const controls = (tokens: number[]) => tokens.filter((token) => weights.getTokenAttributes(token).control);
    expect(controls(promptOf(user(text)))).toEqual(controls(promptOf(user('a'))));
    expect(weights.detokenize(promptOf(user(text)), false)).toContain(text);
  });

  it('samples the same reply whatever came before, and another for another call', async () => {
    const ask = await prepared({ temperature: 1 });
    const request = { messages: user(`${notice}Write a poem about it.`) };
    const [, afterOther, , afterSimilar, otherCall] = await Promise.all([
      ask({ messages: [{ role: 'system', text: 'Be brief.' }, ...user('Name a fruit.')] }),
      ask(request),
      ask({ messages: user(`${notice}When does it open?`) }),
      ask(request),
      ask(request, { key: 'another' }),
    ]);
    expect(afterSimilar).toEqual(afterOther);
    expect(otherCall.text).not.toBe(afterOther.text);
  });

  it('follows a schema', async () => {
    const ask = await prepared({ maxTokens: 40 });
    const schema = { type: 'object', properties: { ripe: { anyOf: [{ type: 'boolean' }] } } };
    const { text, stop } = await ask({ messages: user('Is a yellow banana ripe? Answer in JSON.'), schema });
    expect([JSON.parse(text), stop]).toEqual([{ ripe: expect.any(Boolean) }, 'end']);
  });

  it('stops running and waiting calls when aborted, and still works', async () => {
    const ask = await prepared();
    const controller = new AbortController();
    const calls = [1, 2].map(() => ask({ messages: user(`Stop. ${notice}`) }, { signal: controller.signal }));
    setImmediate(() => controller.abort('stopped'));
    expect(await Promise.allSettled(calls)).toMatchObject([{ reason: 'stopped' }, { reason: 'stopped' }]);
    expect((await ask({ messages: user('What is the capital of France?') })).text).toContain('Paris');
  });

  it('shares one engine among its users', async () => {
    const other = await leaseEngine(EMBEDDED_MODEL, monitor);
    await other.release();
    expect(other.engine).toBe(lease.engine);
  });
});
