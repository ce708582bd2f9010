import { expect, test } from 'vitest';
import { meetings, unevenVictim } from './support/scripts.ts';
import { scriptedStudy } from './support/study.ts';

const CONCURRENCY = 2;
const newStudy = () =>
  scriptedStudy({ rows: meetings(4), scripts: { victim: unevenVictim }, settings: { concurrency: CONCURRENCY } });
const bodies = (calls) => calls.map((call) => JSON.stringify(call.body));

async function undisturbed() {
  const { server, project } = await newStudy();
  const { report } = await project.run();
  return { report, sent: bodies(server.calls).sort() };
}

test('after kill -9 at points all through build and run, the report is that of an undisturbed study', async () => {
  const expected = await undisturbed();
  const { server, project } = await newStudy();
  // The build makes 36 calls.
  const points = [1, 8, 22, 36, 48, 75, expected.sent.length - 5];
  const lives = [];
  for (const point of [...points, undefined]) {
    const command = project.start(['run']);
    server.onCall = () => {
      const different = new Set(bodies([...lives.flat(), ...server.calls]));
      if (different.size >= point) command.kill('SIGKILL');
    };
    expect(await command.finished).toMatchObject(point ? { signal: 'SIGKILL' } : { status: 0 });
    lives.push(server.calls.splice(0));
  }
  expect(await project.cliReport()).toEqual(expected.report);
  expect([...new Set(bodies(lives.flat()))].sort()).toEqual(expected.sent);

  // A call that is sent again was in flight, and no model has more in flight than its concurrency.
  for (const [index, life] of lives.entries()) {
    const later = new Set(bodies(lives.slice(index + 1).flat()));
    for (const model of Object.keys(server.scripts)) {
      const repeated = bodies(life.filter((call) => call.model === model)).filter((body) => later.has(body));
      expect(repeated.length).toBeLessThanOrEqual(CONCURRENCY);
    }
  }
});

test.each([
  ['build', 10],
  ['run', 60],
])('Ctrl-C during %s saves the calls in flight, exits 3 and says how to go on', async (_, point) => {
  const expected = await undisturbed();
  const { server, project } = await newStudy();
  const command = project.start(['run']);
  server.onCall = async () => {
    if (server.calls.length === point) command.kill('SIGINT');
    if (server.calls.length >= point) await command.said(/Stopping/);
  };
  const { status, stderr } = await command.finished;
  expect(status).toBe(3);
  expect(stderr).toContain('Run the same command again');
  expect(server.calls.length).toBeLessThan(point + 4 * CONCURRENCY);

  server.onCall = undefined;
  expect((await project.run()).report).toEqual(expected.report);
  expect(bodies(server.calls).sort()).toEqual(expected.sent);
});

test('two processes on one store pay once, and print the same table', async () => {
  const expected = await undisturbed();
  const { server, project } = await newStudy();
  const commands = [project.start(['run']), project.start(['run'])];
  // No reply comes until the two have met.
  const met = Promise.race(commands.map((command) => command.said(/Another process/)));
  server.onCall = () => met;
  const [first, second] = await Promise.all(commands.map((command) => command.finished));
  expect([first.status, second.status]).toEqual([0, 0]);
  expect(second.stdout).toBe(first.stdout);
  expect(bodies(server.calls).sort()).toEqual(expected.sent);
  expect(await project.report()).toEqual(expected.report);
});
