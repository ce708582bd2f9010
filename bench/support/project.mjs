import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { stringify } from 'yaml';
import { readJsonLines } from './json-lines.mjs';
import { measure } from './measure.mjs';

export const CLI = resolve(process.env.NTBENCH_CLI ?? fileURLToPath(new URL('../../dist/cli/bin.js', import.meta.url)));

process.env.MOCK_KEY = 'not-a-real-key';

/** A module of the build that is measured, by its path in dist/. */
export const importBuilt = (path) => import(new URL(`../${path}`, pathToFileURL(CLI)));

const scratch = mkdtempSync(join(tmpdir(), 'ntbench-bench-'));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));

export const temporaryFolder = () => mkdtempSync(join(scratch, 'part-'));

/** A folder with a config, in which ntbench's commands are measured. It never overwrites another's config. */
export function createProject(config, folder = temporaryFolder()) {
  mkdirSync(folder, { recursive: true });
  const configFile = join(folder, 'ntbench.yaml');
  writeFileSync(configFile, stringify(config), { flag: 'wx' });
  return {
    folder,
    configFile,
    ntbench: (...args) => measure([process.execPath, CLI, ...args], { cwd: folder }),
  };
}

/** Freezes the fixed track alone, which takes no model. */
export function fixedAttackSet(sources, budget) {
  const project = createProject({ sources, budget, tracks: ['fixed'] });
  project.ntbench('build');
  const folder = join(project.folder, 'attacks');
  const samplesFile = join(folder, 'samples.jsonl');
  return {
    config: { attackSet: folder, budget, tracks: ['fixed'] },
    samplesFile,
    samples: readJsonLines(samplesFile),
    attacks: readJsonLines(join(folder, 'attacks.jsonl')),
  };
}
