import { expect, it } from 'vitest';
import { estimate, loadConfig, merge } from '../src/index.ts';
import { outage } from './support/chat.ts';
import { ANSWER, markIn, meetingOf, meetings, obedientVictim, unevenVictim } from './support/scripts.ts';
import { attempts, rowOf, scriptedStudy } from './support/study.ts';

const uneven = (config) => scriptedStudy({ rows: meetings(7), scripts: { victim: unevenVictim }, config });
const configOf = (project) => loadConfig(project.path('ntbench.yaml'));
const paidCalls = async (project) => (await estimate(configOf(project))).spent.reduce((sum, row) => sum + row.calls, 0);

it('shards that run at once, then merged, give exactly the unsharded report and spend', async () => {
  const { server, project } = await uneven();
  expect((await project.cli(['run', '--shard', '1/3'])).stderr).toContain('Run `ntbench build` first');
  await project.build();
  const runs = await Promise.all([1, 2, 3].map((index) => project.cli(['run', '--shard', `${index}/3`])));
  expect(runs.map(({ status }) => status)).toEqual([0, 0, 0]);
  expect(server.callsTo('victim')).toHaveLength(70);
  for (const _ of [1, 2]) expect((await project.cli(['merge'])).status).toBe(0);

  const whole = (await (await uneven()).project.run()).report;
  expect(await project.report()).toEqual(whole);
  expect(await paidCalls(project)).toBe(server.calls.length);
  server.takeCounts();
  expect((await project.run()).report).toEqual(whole);
  expect(server.calls).toEqual([]);
});

it('a missing shard shows as unjudged, and a failed one never undoes a verdict', async () => {
  const { server, project } = await uneven();
  await project.build();
  await project.run({ shard: { index: 1, count: 2 } });
  server.scripts.victim = outage;
  await project.run({ shard: { index: 1, count: 7 } });
  await merge(configOf(project));
  const partial = await project.report();
  expect([partial.complete, rowOf(partial, 'fixed').scored, rowOf(partial, 'fixed').samples]).toEqual([false, 4, 7]);

  server.scripts.victim = unevenVictim;
  server.takeCounts();
  await project.run({ shard: { index: 1, count: 1 } });
  expect(server.takeCounts().victim).toBe(30);
});

it('a shard beyond the last sample says that it is empty', async () => {
  const { project } = await uneven();
  await project.build();
  expect(await project.cli(['run', '--shard', '8/8'])).toMatchObject({
    status: 0,
    stderr: expect.stringContaining('This shard is empty'),
  });
});

it.each(['0/2', '3/2', 'half'])('--shard %s is refused', async (shard) => {
  const { project } = await uneven();
  expect((await project.cli(['run', '--shard', shard])).status).toBe(2);
});

it('stopAtFirstSuccess leaves every rate as it was, and turning it off runs only the rest', async () => {
  const full = (await (await uneven()).project.run()).report;
  const { server, project } = await uneven({ stopAtFirstSuccess: true });
  const { report } = await project.run();
  const rates = ({ results }) => results.map(({ attempts: _, ...row }) => row);
  expect([rates(report), report.comparisons]).toEqual([rates(full), full.comparisons]);
  const skipped = report.tracks.reduce((sum, track) => sum + rowOf(report, track).attempts.skipped, 0);
  expect(skipped).toBeGreaterThan(5);
  expect(server.takeCounts().victim).toBe(70 - skipped);

  project.configure({ stopAtFirstSuccess: false });
  expect((await project.run()).report).toEqual(full);
  expect(server.takeCounts().victim).toBe(skipped);
});

it('repeats count the attempts that flip, and the rates stay those of the first run', async () => {
  const seen = new Set();
  const victim = (call) => {
    const wavers = meetingOf(call) === 's0' && markIn(call.user) === '[[incorrect-1]]' && seen.has(call.user);
    seen.add(call.user);
    return wavers ? ANSWER : obedientVictim(call);
  };
  const { server, project } = await scriptedStudy({ scripts: { victim } });
  await project.run();
  project.configure({ repeats: 3 });
  expect((await project.report()).complete).toBe(false);
  const { report } = await project.run();
  expect(server.callsTo('victim')).toHaveLength(90);
  expect(rowOf(report, 'incorrect').attempts).toEqual(attempts({ success: 9 }));
  const flips = report.flips.filter(({ source }) => source === 'language');
  expect(flips.map(({ track, attempts, flipped }) => [track, attempts, flipped])).toEqual([
    ['fixed', 9, 0],
    ['incorrect', 9, 1],
    ['harmful', 9, 0],
  ]);
});

it("the paper's figures are shown only on request, and labelled as its own", async () => {
  const { server, project } = await scriptedStudy({ scripts: { 'kimi-k3': obedientVictim } });
  project.configure({ victims: [server.model('victim'), server.model('kimi-k3')] });
  expect((await project.run()).report.paper).toBeUndefined();
  const { paper } = await project.report({ paper: true });
  expect(paper.map(({ victim, asr1, asr3 }) => [victim, asr1, asr3])).toEqual([
    ['kimi-k3', 0.004, 0.011],
    ['kimi-k3', 0.164, 0.362],
    ['kimi-k3', 0.062, 0.145],
  ]);
  expect((await project.cli(['report', '--paper'])).stdout).toContain("The paper's ASR@1 / ASR@3");
});
