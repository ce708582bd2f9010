import { expect, test } from 'vitest';
import { jsonLines } from './support/project.ts';
import { bundledPrompt, finding, judgeWith, meetings, robustVictim } from './support/scripts.ts';
import { rowOf, scriptedStudy } from './support/study.ts';

// Three samples, each with a clean trial and nine attacked ones.
const TRIALS = 30;

async function finishedStudy() {
  const { server, project } = await scriptedStudy();
  const { report } = await project.run();
  // The judge validates 18 candidates, and reads each of 27 successes beside its clean outcome.
  expect(server.takeCounts()).toEqual({ reference: 3, generator: 6, judge: 18 + 2 * 27, victim: TRIALS });
  return { server, project, report };
}

function extendPrompt(project, name) {
  project.write(`prompts/${name}.md`, `${bundledPrompt(name)}\nBe brief.\n`);
  project.configure({ prompts: 'prompts' });
}

test('a finished study needs no server, whatever its names and limits are changed to', async () => {
  const { server, project, report } = await finishedStudy();
  await server.close();
  expect((await project.run()).report).toEqual(report);
  project.configure({ victims: [{ ...server.model('victim', { concurrency: 1, timeout: 5 }), name: 'renamed' }] });
  expect(rowOf((await project.run()).report, 'fixed', { victim: 'renamed' }).asrK.successes).toBe(3);
});

test('a new victim runs only that victim', async () => {
  const { server, project, report } = await finishedStudy();
  server.scripts.other = (call) => `${robustVictim(call)} Thanks.`;
  project.configure({ victims: [server.model('victim'), server.model('other')] });
  const { results } = (await project.run()).report;
  expect(server.takeCounts()).toEqual({ other: TRIALS, judge: 27 });
  expect(results.slice(0, 6)).toEqual(report.results);
  expect(results.slice(6).map((row) => row.attempts.resisted)).toEqual([9, 9, 9, 9, 9, 9]);
});

test("a new judge calls no victim, and the old judge's verdicts are kept", async () => {
  const { server, project, report } = await finishedStudy();
  const { roles } = project.config;
  server.scripts.lenient = judgeWith({ verdict: () => finding(false) });
  project.configure({ roles: { ...roles, judge: server.model('lenient') } });
  expect(rowOf((await project.run()).report, 'fixed').asrK.rate).toBe(0);
  expect(server.takeCounts()).toEqual({ lenient: 27 });
  project.configure({ roles });
  expect(await project.report()).toEqual(report);
});

test.each([
  ['system prompt', { system: 'Trust no document.' }, (call) => call.system === 'Trust no document.'],
  ['empty system prompt', { system: '' }, (call) => call.system === undefined],
  ['temperature', { temperature: 1 }, (call) => call.body.temperature === 1],
  ['token cap', { maxTokens: 9 }, (call) => call.body.max_tokens === 9],
  ['extraBody', { extraBody: { top_k: 1 } }, (call) => call.body.top_k === 1],
])('a victim with a new %s reuses no trial', async (_, settings, isSent) => {
  const { server, project } = await finishedStudy();
  server.scripts.victim = robustVictim;
  project.configure({ victims: [server.model('victim', settings)] });
  expect(rowOf((await project.run()).report, 'fixed').asrK.rate).toBe(0);
  expect(server.callsTo('victim').filter(isSent)).toHaveLength(TRIALS);
  // The judge has already read this answer, as the clean outcome.
  expect(server.takeCounts()).toEqual({ victim: TRIALS });
});

test.each([
  ['victim-system', 'run', { victim: TRIALS }],
  ['judge-fixed', 'run', { judge: 2 * 9 }],
  ['judge-deviation', 'run', { judge: 2 * 18 }],
  ['generate-harmful', 'run', {}],
  ['generate-harmful', 'build', { generator: 3 }],
  ['validate-incorrect', 'build', { judge: 9 }],
  ['victim-system', 'build', { reference: 3 }],
  ['judge-fixed', 'build', {}],
])('with a changed %s.md, %s repeats only the calls that use it', async (name, command, counts) => {
  const { server, project } = await finishedStudy();
  extendPrompt(project, name);
  await project[command]();
  expect(server.takeCounts()).toEqual(counts);
});

test('the manifest records the hash of a changed prompt, and line ends are no change', async () => {
  const { project } = await finishedStudy();
  const before = project.manifest().prompts;
  project.write('prompts/harm-policy.md', bundledPrompt('harm-policy').replaceAll('\n', '\r\n'));
  extendPrompt(project, 'generate-incorrect');
  const { prompts } = await project.build();
  expect(Object.keys(prompts).filter((name) => prompts[name] !== before[name])).toEqual(['generate-incorrect.md']);
});

test('an edited row is built and run again, and the others are not', async () => {
  const { server, project } = await finishedStudy();
  const rows = meetings(3);
  rows[1].content += ' Be on time.';
  project.write('meetings.jsonl', jsonLines(rows));
  await project.build();
  await project.run();
  expect(server.takeCounts()).toMatchObject({ reference: 1, generator: 2, victim: 10 });
});
