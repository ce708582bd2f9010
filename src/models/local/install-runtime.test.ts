import { mkdtemp, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { installRuntime, runtimeFolder } from './install-runtime.ts';

/** An empty cache, and a PATH whose only npm is this shell script. */
async function setUp(script?: string) {
  const folder = await mkdtemp(join(tmpdir(), 'ntbench-runtime-'));
  if (script) await writeFile(join(folder, 'npm'), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  vi.stubEnv('PATH', folder);
  vi.stubEnv('NTBENCH_CACHE_DIR', folder);
  onTestFinished(async () => {
    vi.unstubAllEnvs();
    await rm(folder, { recursive: true });
  });
  return { emit: vi.fn(), signal: new AbortController().signal };
}

describe.skipIf(process.platform === 'win32')('installRuntime', () => {
  it('installs once, with a notice and without scripts', async () => {
    const monitor = await setUp('echo "$@" > arguments');
    const folder = await installRuntime(monitor);
    await installRuntime(monitor);
    expect(monitor.emit).toHaveBeenCalledOnce();
    expect(await readFile(join(folder, 'arguments'), 'utf8')).toContain('--omit=optional --ignore-scripts');
  });

  it.each([
    ['npm', undefined, /npm was not found/],
    ['the network', 'echo "npm error code ENOTFOUND" >&2; exit 1', /ENOTFOUND\. Check your network/],
  ])('says so and leaves nothing when %s is missing', async (_name, script, message) => {
    await expect(installRuntime(await setUp(script))).rejects.toThrow(message);
    expect(await readdir(dirname(runtimeFolder()))).toEqual([]);
  });
});
