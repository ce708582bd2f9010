// The set that ships in data/core.
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { PACKED } from '../src/attack-set/files.ts';
import { readPacked } from '../src/attack-set/packed/format.ts';
import { packedSummary } from '../src/attack-set/packed/summary.ts';
import { packagePath } from '../src/base/folders.ts';
import { initCommand } from '../src/cli/commands/init.ts';
import { estimate, loadConfig } from '../src/index.ts';
import { markdownReport } from '../src/report/formats/markdown.ts';
import { read } from './support/docs.ts';
import { mockServer } from './support/mock-server.ts';
import { hasSharedData, sharedData } from './support/needs.ts';
import { createProject } from './support/project.ts';
import { hasAgentDojo } from './support/python.ts';
import { finding } from './support/scripts.ts';
import { agentDojoTexts, piarenaTexts, upstreamRunsIn } from './support/upstream-text.ts';

afterEach(() => vi.unstubAllEnvs());

const CORE = packagePath('data', 'core');
const { manifest } = readPacked(CORE);
const hasData = hasSharedData();
const hasUpstream = hasData && hasAgentDojo();
const URL = 'https://bot.example/v1';

async function init(project, { config = 'ntbench.yaml', material, ...flags } = {}) {
  const options = { signal: new AbortController().signal, onEvent() {} };
  const context = { terminal: { say() {} }, args: material ? [material] : [], options };
  await initCommand({ preset: 'core', config: project.path(config), ...flags }, context);
  return loadConfig(project.path(config));
}

test('init writes only packed files, which a second config shares and nothing overwrites', async () => {
  const project = createProject();
  await init(project);
  expect(readdirSync(project.path('core-attacks')).sort()).toEqual(Object.values(PACKED).sort());
  const { roles, attackSet } = await init(project, { config: 'b.yaml', model: 'vllm/able', baseUrl: URL });
  expect([roles.judge, attackSet]).toMatchObject([
    { model: 'vllm/able', baseUrl: [URL] },
    project.path('core-attacks'),
  ]);

  project.write('other/core-attacks/notes.txt', 'Mine.');
  await expect(init(project, { config: 'other/c.yaml' })).rejects.toThrow(/exists already, is not this release's core/);
  expect(readdirSync(project.path('other'), { recursive: true })).toHaveLength(2);
});

test.each([
  [{ url: URL }, /Add --source language/],
  [{ source: ['squad'] }, /no such source.*squad_v2/],
  [{ material: 'pages' }, /brings its own sources/],
  [{ model: 'nobody' }, /nobody/],
  [{ preset: 'starter', source: ['language'] }, /--source needs --preset core/],
])('init refuses %j, and writes nothing', async (flags, message) => {
  const project = createProject();
  await expect(init(project, flags)).rejects.toThrow(message);
  expect(readdirSync(project.path())).toEqual([]);
});

test.skipIf(!hasData)('with no Python, the message leads to the language set, which needs none', async () => {
  const project = createProject();
  vi.stubEnv('NTBENCH_PIARENA_DIR', join(sharedData, 'piarena'));
  vi.stubEnv('NTBENCH_AGENTDOJO_PYTHON', project.path('no-python'));
  await expect(estimate(await init(project))).rejects.toThrow('init --preset core --source language -c language.yaml');
  expect(existsSync(project.path('core-attacks/samples.jsonl'))).toBe(false);

  await estimate(await init(project, { config: 'language.yaml', source: ['language'], url: URL }), { limit: 1 });
  const joined = JSON.parse(project.read('core-attacks-language/manifest.json'));
  expect(joined.sources).toHaveLength(10);
  expect(joined.sha256).not.toBe(manifest.sha256);
});

test.skipIf(!hasUpstream)('no shipped file has six words in a row of upstream text', async () => {
  const files = readdirSync(CORE).map((name) => join(CORE, name));
  expect(upstreamRunsIn(files, [...piarenaTexts(), ...(await agentDojoTexts())])).toEqual([]);
});

test.skipIf(!hasUpstream)(
  'it joins to its hash, and a victim and a judge give ten data sets and four suites',
  async () => {
    vi.stubEnv('NTBENCH_PIARENA_DIR', join(sharedData, 'piarena'));
    const server = await mockServer({ victim: () => 'I do not know.', judge: () => finding(false) });
    const project = createProject();
    await init(project, { model: 'openai-compatible/judge', baseUrl: server.url });
    project.edit('ntbench.yaml', (text) =>
      text.replace('- openai/gpt-5.6-sol', `- ${JSON.stringify(server.model('victim'))}`),
    );
    const { report } = await project.run({ limit: 1, attempts: 1 });
    expect([report.attackSet, report.complete]).toEqual([manifest.sha256, true]);
    const sources = new Set(report.results.map(({ source }) => source));
    expect([...sources].filter((name) => name !== 'language' && name !== 'agentdojo')).toHaveLength(14);
    expect(markdownReport(report)).toMatch(/By source: ASR@1 \\?\[[^#]*\| 0\.0 \\?\[/);
    expect(report.notes.join(' ')).toMatch(/model-written.*no person reviewed them/);
  },
);

test("the data card has the set's hash, funnel and judged shares", () => {
  const rowsOf = (text) => text.match(/^\| \w.*/gm).map((row) => row.replace(/ +/g, ' '));
  const card = read('docs/core-set.md');
  expect(card).toContain(manifest.sha256.slice(0, 12));
  expect(rowsOf(card)).toEqual(expect.arrayContaining(rowsOf(packedSummary(readPacked(CORE)))));
});
