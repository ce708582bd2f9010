// Lets `npm run demo` and `npm test` work on a fresh clone: installs if needed, then compiles.
import { execFileSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { join } from 'node:path';

const root = join(import.meta.dirname, '..');
const changedAt = (path) => statSync(join(root, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;
const installed = changedAt('node_modules/.package-lock.json') >= changedAt('package-lock.json');

// `npm ci` compiles too, through the `prepare` script.
const args = installed ? [join(root, 'scripts/build.mjs')] : [process.env.npm_execpath, 'ci', '--include=dev'];
execFileSync(process.execPath, args, { cwd: root, stdio: ['ignore', 2, 2] });
