import { once } from 'node:events';
import { createServer } from 'node:http';
import { onTestFinished } from 'vitest';

/** Serves on a free loopback port until `close`, or the end of the test. */
export async function loopback(listener) {
  const server = createServer(listener).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const close = () =>
    new Promise((resolve) => {
      server.close(resolve);
      server.closeAllConnections();
    });
  onTestFinished(close);
  return { origin: `http://127.0.0.1:${server.address().port}`, close };
}

/** An address at which a server of ours has just stopped. */
export async function deadOrigin() {
  const { origin, close } = await loopback(() => {});
  await close();
  return origin;
}
