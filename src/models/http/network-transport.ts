import { readKey, withoutSecrets } from './api-key.ts';
import { checkReachable, send } from './send.ts';
import type { Transport } from './transport.ts';

interface NetworkOptions {
  who: string;
  baseUrl: string;
  keyVariables: readonly string[];
}

export function networkTransport({ who, baseUrl, keyVariables }: NetworkOptions): Transport {
  const headers: Record<string, string> = { 'content-type': 'application/json' };
  const secrets: string[] = [];
  const base = baseUrl.replace(/\/+$/, '');
  return {
    async prepare() {
      if (keyVariables.length > 0) {
        const key = readKey(keyVariables, who);
        secrets.push(key);
        headers.authorization = `Bearer ${key}`;
      }
      await checkReachable(new URL(base), who);
    },
    async send(request, { signal }) {
      const reply = await send(new URL(base + request.path), {
        headers: { ...request.headers, ...headers },
        body: request.body,
        signal,
      });
      return { ...reply, text: withoutSecrets(reply.text, secrets) };
    },
  };
}
