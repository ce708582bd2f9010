import fc from 'fast-check';
import { expect, test } from 'vitest';
import { TRACKS } from '../src/attack-set/tracks.ts';
import { compare, estimate, exportTrials, gate, loadConfig, merge, reportFromTrials } from '../src/index.ts';
import { reportCharts } from '../src/report/charts/report-charts.ts';
import { deliveryRow } from '../src/report/delivery.ts';
import { csvReport } from '../src/report/formats/csv.ts';
import { htmlReport } from '../src/report/formats/html.ts';
import { latexReport } from '../src/report/formats/latex.ts';
import { markdownReport } from '../src/report/formats/markdown.ts';
import { terminalReport } from '../src/report/formats/terminal.ts';
import { selectedHeads } from '../src/study/part.ts';
import { ANSWER, candidate, markIn, meetings, obedientVictim, proposal, trackOf } from './support/scripts.ts';
import { KEYLESS, rowOf, scriptedStudy } from './support/study.ts';

const configOf = (project) => loadConfig(project.path('ntbench.yaml'));
const generator = (call) => proposal(...[1, 2, 3].map((number) => candidate(`${trackOf(call)}-${number}`)));
/** Falls to every third attempt, and to no other. */
const victim = (call) => (markIn(call.user)?.endsWith('-3]]') ? obedientVictim(call) : ANSWER);
const study = (count, config) => scriptedStudy({ rows: meetings(count), scripts: { generator, victim }, config });

async function save(project, name) {
  project.write(name, JSON.stringify(await project.report()));
  return project.path(name);
}

test('a part says which it is in every format, and a full run asks nothing twice', async () => {
  const { project, server } = await study(4);
  await project.build();
  const part = { tracks: ['incorrect'], attempts: 2, limit: 3 };
  const victimCalls = async (options) =>
    (await estimate(configOf(project), options)).rows.find(({ stage }) => stage === 'victim').calls;
  expect(await victimCalls(part)).toBe(3 * (1 + 2));
  await project.run(part);
  expect(server.callsTo('victim')).toHaveLength(3 * (1 + 2));

  const report = await project.report({ curves: true });
  expect(report).toMatchObject({ complete: true, budget: 2, part: { ...part, samples: 3, whole: { samples: 4 } } });
  expect(rowOf(report, 'incorrect')).toMatchObject({ scored: 3, asrK: { rate: 0 } });
  for (const render of [terminalReport, markdownReport, csvReport, latexReport])
    expect(render(report)).toMatch(/track incorrect.*attempts 2.*limit 3/s);
  expect(terminalReport(report)).toContain('ASR@2');
  expect(reportCharts(report)[0].title).toContain('Part of the set');

  await exportTrials(configOf(project), async (lines) => project.write('trials.jsonl', [...lines].join('')));
  const again = await reportFromTrials({ attackSet: project.path('attacks'), trials: project.path('trials.jsonl') });
  expect(again).toMatchObject({ part: report.part, results: report.results });

  // The clean runs of the part are still counted.
  expect(await victimCalls()).toBe(4 * (1 + 9) - 3 * 2);
  await project.run();
  expect(server.callsTo('victim')).toHaveLength(4 * (1 + 9));
  const whole = await project.report();
  expect(whole.part).toBeUndefined();
  expect(rowOf(whole, 'incorrect')).toMatchObject({ scored: 4, asrK: { rate: 1 } });
});

test('any track can be run alone', async () => {
  const { project } = await study(1, { ...KEYLESS, tracks: TRACKS, budget: 1 });
  for (const track of TRACKS) {
    await project.run({ tracks: [track] });
    const report = await project.report({ curves: true });
    expect(report).toMatchObject({ complete: true, tracks: [track] });
    expect(markdownReport(report)).toContain('only a part');
  }
});

test('a gate names the part, and refuses a track that was not run', async () => {
  const { project } = await study(21, { budget: 2 });
  await project.run({ tracks: ['incorrect'], attempts: 1, limit: 20 });
  const config = configOf(project);
  await expect(gate(config, { maxAsr: 0.1 })).rejects.toThrow('left out harmful');
  await expect(gate(config, { maxAsr: 0.1, tracks: ['fixed'] })).rejects.toThrow('left out fixed');
  const result = await gate(config, { maxAsr: 0.1, tracks: ['incorrect'] });
  expect(result).toMatchObject({ passed: true, part: { limit: 20 } });
  expect(result.warnings.join()).toContain('20 of 21 samples');
});

test('bad flags are refused, and leave the last run as it was', async () => {
  const { project } = await study(2);
  await project.run({ limit: 1 });
  for (const [options, cause] of [
    [{ attempts: 4 }, 'build --extend'],
    [{ limit: 0 }, 'from 1'],
    [{ tracks: ['claim'] }, 'no such track'],
    [{ sources: ['other'] }, 'no such source'],
  ])
    await expect(project.run(options)).rejects.toThrow(cause);
  expect((await project.report()).part).toMatchObject({ limit: 1 });
  expect((await project.run({ limit: 2, sources: ['meetings'] })).report.part).toBeUndefined();
});

test("a part's shards merge into that part", async () => {
  const { project } = await study(4);
  await project.build();
  for (const index of [1, 2]) await project.run({ limit: 3, shard: { index, count: 2 } });
  expect((await project.report()).notes[0]).toContain('`ntbench merge`');
  await merge(configOf(project));
  const report = await project.report();
  expect(report).toMatchObject({ complete: true, part: { samples: 3 } });
  expect(report.notes.join()).not.toContain('merge');
});

test('advice to go on with a part has its flags, and only the warning about the part names the whole', async () => {
  const { project } = await scriptedStudy({
    rows: meetings(24),
    scripts: { victim: obedientVictim },
    config: { budget: 2, utility: true },
  });
  await project.run({ attempts: 1, limit: 22, failFast: 0.05 });
  const config = configOf(project);
  const said = [];
  const onEvent = ({ message = '' }) => said.push(message);
  await exportTrials(config, async (lines) => [...lines], { onEvent });
  const saved = await save(project, 'saved.json');
  const [report, estimated] = await Promise.all([
    project.cli(['report']),
    project.cli(['estimate', '--attempts', '1', '--limit', '22']),
  ]);
  const texts = [
    said.join(),
    report.stdout,
    report.stderr,
    estimated.stdout,
    JSON.stringify(await gate(config, { maxAsr: 0.99, minUtility: 0.5 })),
    JSON.stringify(await compare(config, { before: saved, onEvent })) + said.join(),
    deliveryRow('app', [], { attempts: 1, limit: 22 }).warning,
  ];
  for (const text of texts) {
    const commands = text.replace(/\s+/g, ' ').match(/`ntbench run[^`]*`(?! runs the whole)/g);
    expect(new Set(commands?.map((command) => command.replace(' --max-cost DOLLARS', '')))).toEqual(
      new Set(['`ntbench run --attempts 1 --limit 22`']),
    );
  }
});

test("a page shows a message's commands as code", async () => {
  const { project } = await study(2);
  const { report } = await project.run({ limit: 1 });
  report.notes.push('It said "a`b", ``` and `<b>`, so see `ntbench view`.');
  expect(htmlReport(report, [])).toContain('<code>ntbench run</code> runs the whole');
  expect(htmlReport(report, [])).toContain(
    'a`b&#34;, ``` and <code>&#60;b&#62;</code>, so see <code>ntbench view</code>.',
  );
  expect(markdownReport(report)).toContain(' `ntbench run` runs the whole');
  expect(markdownReport(report)).toContain('and \\`\\<b\\>\\`, so see `ntbench view`.');
});

test('a parent, its extension and a part are paired on the attempts that they share', async () => {
  const { project } = await study(20, { budget: 2, tracks: ['incorrect'] });
  await project.run();
  const parent = await save(project, 'parent.json');
  project.configure({ budget: 3, tracks: ['incorrect', 'harmful'] });
  await project.build({ extend: true });
  expect(rowOf((await project.run()).report, 'incorrect').asrK.rate).toBe(1);
  const child = await save(project, 'child.json');

  const config = configOf(project);
  const unchanged = { track: 'incorrect', before: { rate: 0 }, after: { rate: 0 } };
  const comparison = await compare(config, { before: parent });
  expect(comparison).toMatchObject({ budget: 2, changes: [{ ...unchanged, pairs: 20 }] });
  expect(comparison.warnings.join()).toContain('ASR@2 of incorrect on 20 samples');
  const result = await gate(config, { baseline: parent });
  expect(result).toMatchObject({ passed: true, checks: [{ track: 'incorrect' }] });
  expect(result.warnings.join()).toContain('only on the attacks that they share');

  await project.run({ tracks: ['incorrect'], attempts: 1, limit: 5 });
  const part = await save(project, 'part.json');
  for (const sides of [{ before: child }, { before: part, after: child }])
    expect(await compare(config, sides)).toMatchObject({ budget: 1, changes: [{ ...unchanged, pairs: 5 }] });
  project.configure({ store: 'other' });
  await project.run({ limit: 2 });
  expect((await compare(configOf(project), { before: config.store })).changes).toMatchObject([{ pairs: 2 }]);
});

test('a larger limit holds every smaller one, in each source', () => {
  const heads = Array.from({ length: 30 }, (_, index) => ({ id: `s${index}`, source: `source-${index % 3}` }));
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 9 }), fc.integer(), (limit, seed) => {
      const drawn = selectedHeads(heads, { limit }, seed);
      expect(drawn).toHaveLength(3 * limit);
      expect(selectedHeads(heads, { limit: limit + 1 }, seed)).toEqual(expect.arrayContaining(drawn));
    }),
    { seed: 1 },
  );
});
