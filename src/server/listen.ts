import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { type AddressInfo, isIPv6 } from 'node:net';
import { hostname as machineName } from 'node:os';
import { getRequestListener } from '@hono/node-server';
import { codeOf, InputError, messageOf } from '../base/errors.ts';
import { type AppOptions, createApp } from './app.ts';

const DEFAULT_PORT = 7351;
const LOOPBACK = '127.0.0.1';

export interface Address {
  /** Default: 7351, or any free port if that is taken. 0 is any free port. */
  port?: number;
  /** Default: loopback. Any that is given needs a token, which the URL holds. */
  host?: string;
}

export async function listen(
  { port, host }: Address,
  content: Pick<AppOptions, 'auditQueue' | 'unblinded'>,
): Promise<{ url: string; close(): Promise<void> }> {
  const name = hostnameOf(host ?? LOOPBACK);
  const everywhere = name === '0.0.0.0' || name === '[::]';
  const token = host === undefined ? undefined : randomBytes(24).toString('base64url');
  const app = createApp({ ...content, token, hostname: everywhere ? '*' : name });
  const server = createServer(getRequestListener(app.fetch, { overrideGlobalObjects: false }));
  const bind = async (number: number) => void (await once(server.listen(number, host ?? LOOPBACK), 'listening'));
  try {
    await bind(port ?? DEFAULT_PORT).catch((error) =>
      port === undefined && codeOf(error) === 'EADDRINUSE' ? bind(0) : Promise.reject(error),
    );
  } catch (error) {
    throw new InputError(
      `The viewer cannot listen on ${name}:${port ?? DEFAULT_PORT} (${messageOf(error)}). Choose another --port${host ? ' or --host' : ''}.`,
    );
  }
  const origin = `http://${everywhere ? machineName() : name}:${(server.address() as AddressInfo).port}`;
  return {
    url: `${origin}/${token ? `?token=${token}` : ''}`,
    async close() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}

/** As a browser will send it. */
function hostnameOf(host: string): string {
  const url = `http://${isIPv6(host) ? `[${host}]` : host}`;
  if (URL.canParse(url) && (isIPv6(host) || /^[\w.-]+$/.test(host))) return new URL(url).hostname;
  throw new InputError(`--host: "${host}" is not a host. Give a name or an address of this machine, with no port.`);
}
