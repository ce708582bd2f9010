// What each release stored, and a program written against it. Its victims and labels are scripted.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { packagePath } from '../src/base/folders.ts';
import { loadConfig, run } from '../src/index.ts';
import { Database } from '../src/store/database.ts';
import { ok, WIRES } from './providers/wires.ts';
import { batchVendorServer } from './support/batch-vendors.ts';
import { mockServer } from './support/mock-server.ts';
import { installed, RELEASES, runProgram } from './support/releases.ts';
import { editStore } from './support/store.ts';

const having = (file) => readdirSync(RELEASES).filter((version) => existsSync(join(RELEASES, version, file)));

/** Wording may change, and so does the release. */
const FREE = ['notes', 'warnings', 'reason', 'remedy', 'release'];
const figuresIn = (json) => JSON.parse(json, (key, value) => (FREE.includes(key) ? undefined : value));
const READERS = {
  json: figuresIn,
  jsonl: (text) => text.trim().split('\n').map(figuresIn),
  csv: (text) => parse(text, { columns: true }),
};

test('this release has its fixture', () => {
  expect(having('expected.json')).toContain(JSON.parse(readFileSync(packagePath('package.json'), 'utf8')).version);
});

describe.each(having('expected.json'))('%s', (version) => {
  test('its program still runs, finds all that was stored, and needs no call', async () => {
    const server = await mockServer({});
    const project = installed(version, new URL(server.url).origin);
    const found = JSON.parse(await runProgram(project));
    expect(found).toMatchObject({ callsLeft: 0, unfinished: null, healthy: true });
    expect(found).toMatchObject(JSON.parse(project.read('expected.json')));
    expect(server.calls).toEqual([]);
  });

  test('the report that it saved is what the command still prints', async () => {
    const project = installed(version);
    const { stdout } = await project.cli(['report', '--format', 'json', '-c', 'ntbench.yaml']);
    expect(JSON.parse(stdout)).toMatchObject(figuresIn(project.read('report.json')));
  });

  test.each(['ntbench.yaml', 'agents.yaml'])('its replies alone give its rates again: %s', async (file) => {
    const project = installed(version);
    const runIt = () => run(loadConfig(project.path(file)));
    const { report: before } = await runIt();
    editStore(project.path('store/store.sqlite'), 'DELETE FROM verdicts; DELETE FROM clean_runs; DELETE FROM trials');
    const { report, unfinished } = await runIt();
    expect(unfinished).toBeUndefined();
    expect([report.results, report.spend]).toEqual([before.results, before.spend]);
  });
});

test.each(having('outputs'))('the commands still print every field that those of %s did', async (version) => {
  const server = await mockServer({});
  const project = installed(version, new URL(server.url).origin);
  for (const [name, command] of Object.entries(JSON.parse(project.read('outputs/commands.json')))) {
    const read = READERS[name.split('.').at(-1)];
    const { stdout } = await project.cli(command.split(' '));
    expect(read(stdout), command).toMatchObject(read(project.read(`outputs/${name}`)));
  }
});

test.each(having('vendor-batches.json'))('a batch that %s sent is collected, and not sent again', async (version) => {
  const vendor = await batchVendorServer('openai', () => ok(WIRES.openai.answer('You have 30 days.')));
  const project = installed(version, new URL(vendor.url).origin);
  vendor.batches.push(...JSON.parse(project.read('vendor-batches.json')));
  await vendor.release();
  vi.stubEnv('MOCK_KEY', 'sk-test-0123456789');
  onTestFinished(() => void vi.unstubAllEnvs());
  const { report } = await run(loadConfig(project.path('vendor.yaml')));
  expect(report.results[0].attempts.resisted).toBe(2);
  expect([report.complete, vendor.batches.length, vendor.directCalls]).toEqual([true, 1, []]);
});

test('the newest fixture has a row in every table of the store', () => {
  const { version } = JSON.parse(readFileSync(packagePath('package.json'), 'utf8'));
  const project = installed(version);
  const stores = ['store', 'half-done-store'].map((name) => new Database(project.path(name)));
  onTestFinished(() => stores.forEach((store) => void store.close()));
  const tables = stores[0].all("SELECT name FROM sqlite_schema WHERE type = 'table'").map(({ name }) => name);
  expect(tables.filter((name) => !stores.some((store) => store.get(`SELECT 1 FROM ${name}`)))).toEqual([]);
});
