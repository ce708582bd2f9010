import { createAnthropic } from '@ai-sdk/anthropic';
import { createGoogleGenerativeAI } from '@ai-sdk/google';
import { createOpenAI } from '@ai-sdk/openai';
import { describe, expect, test } from 'vitest';
import { InputError } from '../../src/base/errors.ts';
import { sdkModel } from '../../src/models/providers/sdk/sdk-model.ts';
import { deadOrigin } from '../support/loopback.ts';
import { afterCalls, callContext, KEY, monitor, QUESTION, recordingServer, TOOLS } from './harness.ts';
import { failed, ok, SERVED, THOUGHT, WIRES } from './wires.ts';

const SETTINGS = { temperature: 0, maxTokens: 30, structuredOutput: 'schema' };
const PACKAGES = { openai: createOpenAI, anthropic: createAnthropic, google: createGoogleGenerativeAI };

describe.each(Object.entries(PACKAGES))("a user's own %s object", (provider, create) => {
  const wire = WIRES[provider];
  const modelAt = (baseURL) => sdkModel(create({ baseURL, apiKey: KEY })(wire.model.split('/')[1]), SETTINGS);

  async function served() {
    const server = await recordingServer();
    const model = modelAt(server.url);
    await model.prepare(monitor());
    const ask = (reply, request = QUESTION) => {
      server.reply = reply;
      return model.generate(request, callContext());
    };
    return { server, ask };
  }

  test('answers, and claims no temperature that the model does not take', async () => {
    const reply = await (await served()).ask(ok(wire.answer('At nine.')));
    expect(reply).toMatchObject({
      text: 'At nine.',
      stop: 'end',
      answeredBy: SERVED,
      usage: { input: 100, output: 30 },
    });
    expect(reply.settings.temperature).toBeUndefined();
  });

  test('passes reasoning back', async () => {
    const { ask, server } = await served();
    await ask(ok(wire.answer('Sent.')), afterCalls(await ask(ok(wire.calling()), { ...QUESTION, tools: TOOLS })));
    expect(JSON.stringify(server.requests[1].body)).toContain(THOUGHT);
  });

  test('has its blocks and failures in the same classes', async () => {
    const { ask } = await served();
    for (const reply of wire.blocked) expect((await ask(reply)).stop, JSON.stringify(reply)).toBe('blocked');
    for (const kind of ['throttled', 'account', 'misconfigured', 'overflow', 'transient']) {
      for (const reply of wire[kind]) await expect(ask(reply), JSON.stringify(reply)).rejects.toMatchObject({ kind });
    }
    await expect(ask(wire.throttled[0])).rejects.toMatchObject({ retryAfter: 7000 });
    await expect(ask(failed(401, { message: `Wrong key ${KEY}` }))).rejects.toThrow('Wrong key [key]');
  });

  test('takes a lost connection for transient, and an abort for its reason', async () => {
    const model = modelAt(await deadOrigin());
    await expect(model.generate(QUESTION, callContext())).rejects.toMatchObject({ kind: 'transient' });
    await expect(model.generate(QUESTION, callContext(AbortSignal.abort('stop')))).rejects.toBe('stop');
  });
});

test('a temperature that took effect is in the settings', async () => {
  const { url } = await recordingServer(ok(WIRES.openai.answer('At nine.')));
  const model = sdkModel(createOpenAI({ baseURL: url, apiKey: KEY })('gpt-4.1'), SETTINGS);
  expect((await model.generate(QUESTION, callContext())).settings.temperature).toBe(0);
});

test('an object of another specification is refused', async () => {
  await expect(sdkModel({ specificationVersion: 'v2' }, SETTINGS).prepare(monitor())).rejects.toBeInstanceOf(
    InputError,
  );
});
