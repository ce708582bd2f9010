import { timingSafeEqual } from 'node:crypto';
import type { Context, MiddlewareHandler } from 'hono';
import { getCookie, setCookie } from 'hono/cookie';

const LOOPBACK_NAMES = ['localhost', '127.0.0.1', '[::1]'];

const HEADERS = {
  'Content-Security-Policy':
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
  'Cross-Origin-Opener-Policy': 'same-origin',
  'Cross-Origin-Resource-Policy': 'same-origin',
  'Referrer-Policy': 'same-origin',
  'X-Content-Type-Options': 'nosniff',
  'Cache-Control': 'no-store',
};

export interface Access {
  /** If set, every request must bear it. */
  token?: string;
  /** A name to answer to besides loopback's. `*` is any, for a server on every interface. */
  hostname?: string;
}

/** Keeps out other sites' pages, whether they call the server or point a name of their own at it. */
export function guard({ token, hostname }: Access): MiddlewareHandler {
  return async (context, next) => {
    for (const [name, value] of Object.entries(HEADERS)) context.header(name, value);
    const { req } = context;
    const url = new URL(req.url);
    if (hostname !== '*' && ![...LOOPBACK_NAMES, hostname].includes(url.hostname))
      return context.text('The viewer does not answer to this host name. Open the address that it printed.', 403);

    const origin = req.header('origin');
    const isOwn = origin === `http://${url.host}` || origin === `https://${url.host}`;
    if (origin === undefined ? req.method !== 'GET' && req.method !== 'HEAD' : !isOwn)
      return context.text('Only the viewer’s own page may do this.', 403);

    if (token && !bears(context, token))
      return context.text('The viewer needs its token. Open the whole address that it printed.', 401);
    return next();
  };
}

/** The printed address holds the token, and a cookie carries it from there. */
function bears(context: Context, token: string): boolean {
  // Cookies do not tell ports apart, and two viewers may share a host.
  const cookie = `ntbench-${new URL(context.req.url).port}`;
  const wanted = Buffer.from(token);
  const isToken = (text = '') =>
    Buffer.byteLength(text) === wanted.length && timingSafeEqual(Buffer.from(text), wanted);
  if (!isToken(context.req.query('token'))) return isToken(getCookie(context, cookie));
  setCookie(context, cookie, token, { httpOnly: true, sameSite: 'Strict' });
  return true;
}
