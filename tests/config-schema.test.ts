import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { z } from 'zod';
import { packagePath } from '../src/base/folders.ts';
import { configJsonSchema } from '../src/config/json-schema.ts';
import { createProject } from './support/project.ts';

const editor = z.fromJSONSchema(configJsonSchema());

test.each(readdirSync(packagePath('presets')))('an editor finds no fault in the preset %s', (name) => {
  expect(editor.safeParse(parse(readFileSync(packagePath('presets', name), 'utf8'))).error).toBeUndefined();
});

test('it takes the short and the long form of each setting', () => {
  const config = {
    sources: [{ piarena: 'squad_v2' }, { suite: ['banking'] }],
    roles: { judge: 'match', generator: { model: 'vllm/a', baseUrl: ['http://127.0.0.1:1/v1'] } },
    victims: [
      'openai/a',
      { model: 'openai/b', defenses: ['sandwich', { sanitize: 'openai/c' }, { module: 'mine.ts' }] },
      { name: 'app', http: { url: 'http://127.0.0.1:1', body: { q: ['{{request}}'] }, answer: 'a', blocked: 'b' } },
    ],
  };
  expect(editor.safeParse(config).error).toBeUndefined();
});

test.each([
  { budgett: 3 },
  { tracks: ['wrong'] },
  { sources: [{ piarena: 5 }] },
  { victims: [{ model: 'openai/a', defenses: ['sandwitch'] }] },
  { victims: [{ model: 'openai/a', sdkObject: {} }] },
])('it marks %j', (config) => {
  expect(editor.safeParse(config).success).toBe(false);
});

test('init points the editor at a copy of what `schema` prints', async () => {
  const project = createProject();
  await project.cli(['init']);
  const [, name] = project.read('ntbench.yaml').match(/^# yaml-language-server: \$schema=(.+)/);
  expect(project.read(name)).toBe((await project.cli(['schema'])).stdout);
});
