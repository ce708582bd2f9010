import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { onTestFinished } from 'vitest';
import { packagePath } from '../../src/base/folders.ts';

/** Starts the built command. `finished` gives its status, signal, stdout and stderr. */
export function startCli(args, { cwd, env, launcher = [] }) {
  const [program, ...rest] = [...launcher, process.execPath, packagePath('dist', 'cli', 'bin.js'), ...args];
  const child = spawn(program, rest, {
    cwd,
    env: { ...process.env, ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  onTestFinished(() => void child.kill('SIGKILL'));
  const output = { stdout: '', stderr: '' };
  for (const name of Object.keys(output)) {
    child[name].setEncoding('utf8').on('data', (text) => {
      output[name] += text;
    });
  }
  return {
    kill: (signal) => child.kill(signal),
    /** Resolves once standard error has matched. */
    async said(pattern) {
      while (!pattern.test(output.stderr)) await once(child.stderr, 'data');
    },
    finished: once(child, 'close').then(([status, signal]) => ({ status, signal, ...output })),
  };
}
