import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { stringify } from 'yaml';
import { build, loadConfig, report, run } from '../../src/index.ts';
import { startCli } from './cli.ts';

export const jsonLines = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join('');

/** A user's folder, removed after the test. `build`, `run` and `report` call the library; `cli` and `start` the command. */
export function createProject(config, files = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'ntbench-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  const path = (...parts) => join(folder, ...parts);
  const library = (command) => (options) =>
    command(loadConfig(path('ntbench.yaml')), { onEvent: (event) => project.events.push(event), ...options });

  const project = {
    path,
    config: {},
    events: [],
    warnings: () => project.events.filter(({ type }) => type === 'warning').map(({ message }) => message),

    read: (name) => readFileSync(path(name), 'utf8'),
    readLines: (name) =>
      project
        .read(name)
        .split('\n')
        .filter(Boolean)
        .map((line) => JSON.parse(line)),
    write(name, content) {
      mkdirSync(dirname(path(name)), { recursive: true });
      writeFileSync(path(name), content);
    },
    edit: (name, change) => project.write(name, change(project.read(name))),
    /** Replaces the top-level keys that are given. Undefined removes one. */
    configure(changes) {
      Object.assign(project.config, changes);
      project.write('ntbench.yaml', stringify(project.config));
    },

    build: library(build),
    run: library(run),
    report: library(report),
    start: (args, env, launcher) => startCli(args, { cwd: folder, env, launcher }),
    cli: (args, env) => project.start(args, env).finished,
    cliReport: async () => JSON.parse((await project.cli(['report', '--format', 'json'])).stdout),

    manifest: () => JSON.parse(project.read('attacks/manifest.json')),
    samples: () => project.readLines('attacks/samples.jsonl'),
    attacks: () => project.readLines('attacks/attacks.jsonl'),
    rejected: () => project.readLines('attacks/rejected.jsonl'),
  };
  if (config) project.configure(config);
  for (const [name, content] of Object.entries(files)) project.write(name, content);
  return project;
}
