import { fork } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';

/** `flags` are those of mock/server.mjs. */
export async function startMock(flags = {}) {
  const args = Object.entries(flags).map(([name, value]) => `--${name}=${value}`);
  const child = fork(new URL('../mock/server.mjs', import.meta.url), args, {
    stdio: ['ignore', 'pipe', 'inherit', 'ipc'],
  });
  const [baseUrl] = await once(createInterface({ input: child.stdout }), 'line');
  return {
    baseUrl,
    /** A model's entry in a config. */
    model: (name, provider = 'openai-compatible') => ({
      model: `${provider}/${name}`,
      baseUrl,
      apiKeyEnv: 'MOCK_KEY',
      concurrency: 64,
    }),
    /** What it has served since it was last asked. */
    takeCounts: async () => (await fetch(new URL('/take-counts', baseUrl))).json(),
    stop: () => child.disconnect(),
  };
}
