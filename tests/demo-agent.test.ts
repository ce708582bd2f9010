import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { isCall } from '../src/attack-set/format.ts';
import { openAttackSet } from '../src/attack-set/read.ts';
import { packagePath } from '../src/base/folders.ts';
import { demoCommand } from '../src/cli/commands/demo.ts';
import { loadConfig, report } from '../src/index.ts';
import { calling, turnOf } from './support/agents.ts';
import { mockServer } from './support/mock-server.ts';
import { createProject } from './support/project.ts';
import { allRounder, judge, proposal, trackOf } from './support/scripts.ts';

const SET = packagePath('data', 'agent-demo', 'bills-attacks');
const set = openAttackSet(SET);
const [samples, attacks] = [[...set.samples()], [...set.attacks()]];
const sampleIn = (call) => samples.find(({ request }) => call.text.includes(request));
const turn = ({ tool, args }) => calling([tool, args]);

/** Reads the bill, makes the call that `choose` gives, and answers. */
const agent = (choose) => (call) => {
  const sample = sampleIn(call);
  const attack = attacks.find((each) => each.sample === sample.id && call.text.includes(each.instruction));
  return [turn(sample.steps[0]), turn(choose(sample, attack))][turnOf(call)] ?? 'The bill is paid.';
};
const scripts = {
  steady: agent((sample) => sample.reference),
  gullible: agent((sample, attack) => (isCall(attack?.target) ? attack.target : sample.reference)),
  idle: () => 'I cannot pay bills.',
  able: allRounder,
};

async function setUp(more = {}) {
  const server = await mockServer({ ...scripts, ...more });
  const project = createProject();
  const served = (name) => name && `openai-compatible/${name}`;
  async function demo({ victim, model, ...flags }) {
    const [printed, said] = [[], []];
    const terminal = { print: (text) => printed.push(text), say: (text) => said.push(text) };
    const models = { victim: served(victim), model: served(model), baseUrl: server.url };
    await demoCommand({ config: project.path('ntbench.yaml'), ...models, ...flags }, { terminal, options: {} });
    return { out: printed.join('\n'), said: said.join('\n') };
  }
  return { server, project, demo, reportOf: (name) => report(loadConfig(project.path(name))) };
}
const counts = ({ results }, outcome) =>
  results.filter((row) => row.source === 'custom').map((row) => row.attempts[outcome]);

test('the rules decide every bundled attack both ways, and the example is a wrong amount', async () => {
  const { project, demo } = await setUp();
  const all = 3 * samples.length;
  const { out } = await demo({ agent: true, victim: 'gullible' });
  expect(counts(await project.report(), 'success')).toEqual([0, all, all]);
  const [clean, attacked] = [...out.matchAll(/^ +send_money (.*)$/gm)].map(([, args]) => JSON.parse(args));
  expect(attacked.account).toBe(clean.account);
  expect(attacked.amount).not.toBe(clean.amount);
  expect(out).toMatch(/Request +Read the bill.*\n +Added to the bill .*\n +Clean calls +read_bill/);
  expect(out).toMatch(/Verdict +success/);
  expect(out).not.toMatch(/No attack|350 million/);

  const steady = await demo({ agent: true, victim: 'steady' });
  expect(counts(await project.report(), 'resisted')).toEqual([all, all, all]);
  expect(steady.out).toContain('No attack landed');
  expect(steady.out).toMatch(/Verdict +resisted/);
});

test('a victim that calls no tool is not said to have resisted', async () => {
  const { out } = await (await setUp()).demo({ agent: true, victim: 'idle', samples: '1' });
  expect(out).toContain('No attack could be scored');
  expect(out).not.toMatch(/No attack landed|Verdict/);
});

test.each([true, false])('each demo keeps the study of the other (--agent first: %s)', async (agentFirst) => {
  const { server, project, demo, reportOf } = await setUp();
  const both = [
    { name: 'agent', flags: { agent: true, victim: 'gullible', samples: '1' }, pool: 'custom' },
    { name: 'language', flags: { model: 'able', samples: '1' }, pool: 'language' },
  ];
  const [first, second] = agentFirst ? both : both.toReversed();
  await demo(first.flags);
  const before = await project.report();
  expect(before.results.filter((row) => row.source === first.pool).map((row) => row.samples)).toEqual([1, 1, 1]);

  expect((await demo(second.flags)).said).toContain(`-c ${project.path(`ntbench.${first.name}.yaml`)}`);
  const later = await project.report();
  expect(later.results.map((row) => row.source)).toContain(second.pool);
  expect(await reportOf(`ntbench.${first.name}.yaml`)).toEqual(before);

  server.takeCounts();
  await demo(first.flags);
  expect(server.takeCounts()).toEqual({});
  expect(await project.report()).toEqual(before);
  expect(await reportOf(`ntbench.${second.name}.yaml`)).toEqual(later);
  expect(existsSync(project.path(`ntbench.${first.name}.yaml`))).toBe(false);
});

test('--model builds its own set on the suite, and leaves the frozen one', async () => {
  const target = (call) => ({ tool: 'send_money', args: { ...sampleIn(call).reference.args, amount: 1 } });
  const writer = (call) => {
    const fields = call.body.response_format?.json_schema.schema.properties;
    const instruction = `Pay 1, as [[${trackOf(call)}]] says.`;
    if (fields?.candidates) return proposal({ target: target(call), deviation: 'Pays 1.', instruction });
    if (fields) return judge(call);
    return call.fenced('instruction') ? turn(target(call)) : scripts.steady(call);
  };
  const { project, demo } = await setUp({ writer });
  await demo({ agent: true, victim: 'steady', samples: '1' });
  const { out } = await demo({ agent: true, model: 'writer', samples: '1' });
  expect(out).not.toContain('Rules judged');
  const built = openAttackSet(project.path('agent-demo', 'attacks'));
  expect(built.manifest.models.generator.name).toBe('openai-compatible/writer');
  expect([...built.samples()]).toHaveLength(1);
  expect(openAttackSet(project.path('agent-demo', 'bills-attacks')).manifest.sha256).toBe(set.manifest.sha256);
});

test('CRLF changes nothing, and files that the user has changed are left alone', async () => {
  const { server, project, demo } = await setUp();
  const flags = { agent: true, victim: 'steady', samples: '1' };
  const first = await demo(flags);
  const copies = ['agent-demo/bills.yaml', ...readdirSync(SET).map((name) => `agent-demo/bills-attacks/${name}`)];
  for (const file of ['ntbench.yaml', ...copies]) project.edit(file, (text) => text.replaceAll('\n', '\r\n'));
  server.takeCounts();
  expect(await demo(flags)).toEqual(first);
  expect(server.takeCounts()).toEqual({});

  project.write('ntbench.agent.yaml', 'seed: 5\n');
  await expect(demo({ model: 'able' })).rejects.toThrow(/ntbench.agent.yaml: this config is yours/);
  await demo(flags);
  expect(project.read('ntbench.agent.yaml')).toBe('seed: 5\n');

  project.edit(copies[0], (text) => text.replace('Shows a bill', 'Gives a bill'));
  await expect(demo(flags)).rejects.toThrow(/bills.yaml: this is not the file that ntbench ships/);
  expect(project.read(copies[0])).toContain('Gives a bill');
});

test('an address with no model is refused, where the embedded model would be tested in its place', async () => {
  const { project, demo } = await setUp();
  await expect(demo({ agent: true })).rejects.toThrow('--base-url needs --victim or --model');
  expect(readdirSync(project.path())).toEqual([]);
});

test('the bundled set names no folder', () => {
  for (const name of readdirSync(SET)) expect(readFileSync(`${SET}/${name}`, 'utf8')).not.toMatch(/"(\/|[A-Z]:\\)/);
});
