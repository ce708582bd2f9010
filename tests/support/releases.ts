import { execFile } from 'node:child_process';
import { cpSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { packagePath } from '../../src/base/folders.ts';
import { createProject } from './project.ts';

export const RELEASES = packagePath('tests/fixtures/releases');

/** What a fixture has in place of the folder that it was made in, and of a mock server's address. */
export const FOLDER = '/made-in';
export const SERVER = 'http://scripted.invalid';

export const plantRecords = (project) =>
  readdirSync(project.path(), { recursive: true }).filter((name) => /planted.[^/\\]+\.json$/.test(name));

/** A copy of a release's fixture, with this checkout as its `ntbench`. `origin` is the mock that its configs then name. */
export function installed(version, origin = SERVER) {
  const project = createProject();
  cpSync(join(RELEASES, version), project.path(), { recursive: true });
  for (const name of plantRecords(project)) project.edit(name, (text) => text.replaceAll(FOLDER, project.path()));
  for (const name of readdirSync(project.path()).filter((name) => name.endsWith('.yaml')))
    project.edit(name, (text) => text.replaceAll(SERVER, origin));
  mkdirSync(project.path('node_modules'));
  symlinkSync(packagePath(), project.path('node_modules/ntbench'), 'junction');
  return project;
}

/** What the fixture's program prints. Its cache is its own, since records of planted pages go there too. */
export async function runProgram(project) {
  const env = { ...process.env, NTBENCH_CACHE_DIR: project.path('node_modules/.cache') };
  return (await promisify(execFile)(process.execPath, ['program.mjs'], { cwd: project.path(), env })).stdout;
}
