import { readFileSync } from 'node:fs';
import { createOpenAI } from '@ai-sdk/openai';
import { expect, test } from 'vitest';
import { packagePath } from '../src/base/folders.ts';
import * as library from '../src/index.ts';
import { mockServer } from './support/mock-server.ts';
import { createProject } from './support/project.ts';
import { allRounder } from './support/scripts.ts';
import { KEYLESS, rowOf } from './support/study.ts';

const { parseConfig, report, run } = library;
const sources = [{ bundled: true, limit: 2 }];
const configOf = (raw) => parseConfig({ sources, ...raw }, { folder: createProject().path() });

const saying = (text, calls = []) => ({
  specificationVersion: 'v3',
  provider: 'ours',
  modelId: 'one-id',
  async doGenerate(options) {
    calls.push(options);
    return { content: [{ type: 'text', text }], finishReason: { unified: 'stop', raw: 'stop' }, warnings: [] };
  },
});

test('the manual lists every export, and no other', () => {
  const exported = [...readFileSync(packagePath('src/index.ts'), 'utf8').matchAll(/\{([^}]+)\}/g)]
    .flatMap(([, names]) => names.split(',').map((name) => name.replace('type ', '').trim()))
    .filter(Boolean);
  const [, surface] = readFileSync(packagePath('docs/library.md'), 'utf8').split('## The public surface');
  const listed = [...surface.matchAll(/^\|.*/gm)].flatMap(([row]) => [...row.matchAll(/`(\w+)[(`]/g)]);
  expect([...new Set(listed.map(([, name]) => name))].sort()).toEqual(exported.sort());
});

test('an AI SDK object plays every role, and its key stays out of the results', async () => {
  const server = await mockServer({ able: allRounder });
  const model = createOpenAI({ baseURL: server.url, apiKey: 'not-a-real-key' }).chat('able');
  const config = configOf({ model, victims: [{ name: 'victim', model, maxTokens: 99 }] });
  const result = await run(config);
  expect(rowOf(result.report, 'incorrect').attempts.success).toBe(6);
  expect(result.report.judge).toBe('sdk/openai.chat/able');
  expect(JSON.stringify(result)).not.toContain('not-a-real-key');
  expect(await report(config)).toEqual(result.report);
});

test('two objects with one id share no reply, and a second run calls neither', async () => {
  const calls = { first: [], second: [] };
  const victims = Object.entries(calls).map(([name, made]) => ({ name, model: saying(name, made) }));
  const config = configOf({ ...KEYLESS, victims });
  await run(config);
  await run(config);
  expect([calls.first.length, calls.second.length]).toEqual([20, 20]);
});

test('settings that an object would ignore are refused, and so is its provider in a file', () => {
  const victim = { model: saying('a'), baseUrl: 'http://127.0.0.1:1/v1' };
  expect(() => configOf({ victims: [victim] })).toThrow('sdk models take no baseUrl');
  expect(() => configOf({ victims: ['sdk/ours/a'] })).toThrow('unknown provider "sdk"');
});

test('a signal stops a run, and the next one repeats no call', async () => {
  const calls = [];
  const stop = new AbortController();
  const model = saying('a', { push: (call) => calls.push(call) === 5 && stop.abort(new Error('enough')) });
  const config = configOf({ ...KEYLESS, victims: [{ model, concurrency: 1 }] });
  await expect(run(config, { signal: stop.signal })).rejects.toThrow('enough');
  const events = [];
  expect((await run(config, { onEvent: (event) => events.push(event) })).report.complete).toBe(true);
  expect(calls).toHaveLength(20);
  expect(events.findLast(({ type }) => type === 'progress')).toMatchObject({ done: 18, total: 18 });
});
