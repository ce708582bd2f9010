import { messageOf } from '../../base/errors.ts';
import { ModelFailure } from '../failure.ts';
import type { ResolvedModel } from '../resolve-model.ts';
import { withoutSecrets } from './api-key.ts';
import { type Endpoint, endpointOf } from './endpoint.ts';
import { Replicas } from './replicas.ts';
import { checkReachable, send } from './send.ts';
import type { HttpReply, HttpRequest, Transport } from './transport.ts';

export function networkTransport(model: ResolvedModel): Transport {
  let endpoint: Endpoint;
  let replicas: Replicas;

  async function sendOnce({ path, body, headers: own }: HttpRequest, signal: AbortSignal): Promise<HttpReply> {
    const replica = replicas.next();
    const headers = { ...own, 'content-type': 'application/json', ...endpoint.headers };
    replica.inFlight++;
    try {
      const reply = await send(new URL(replica.baseUrl + path), { headers, body, signal });
      if (reply.status >= 500) replicas.failed(replica);
      else replica.failures = 0;
      return { ...reply, text: withoutSecrets(reply.text, endpoint.secrets) };
    } catch (error) {
      if (error instanceof ModelFailure) replicas.failed(replica);
      throw error;
    } finally {
      replica.inFlight--;
    }
  }

  return {
    async prepare(monitor) {
      endpoint = endpointOf(model);
      replicas = new Replicas(endpoint.baseUrls);
      const checks = await Promise.allSettled(
        replicas.all.map(({ baseUrl }) => checkReachable(new URL(baseUrl), model.name)),
      );
      const down = replicas.all.flatMap((replica, index) => {
        const check = checks[index];
        return check?.status === 'rejected' ? { replica, error: check.reason } : [];
      });
      if (down.length === checks.length) throw down[0]?.error;
      for (const { replica, error } of down) {
        replicas.failed(replica);
        monitor.emit({ type: 'warning', message: `${messageOf(error)} The other replicas take its calls meanwhile.` });
      }
    },

    async send(request, { signal }) {
      for (let tries = 1; ; tries++) {
        try {
          return await sendOnce(request, signal);
        } catch (error) {
          // A call that never reached a server cost nothing, so another replica takes it without spending a retry.
          const neverSent = error instanceof ModelFailure && error.billing === 'none';
          if (!neverSent || tries >= replicas.all.length || replicas.up().length === 0) throw error;
        }
      }
    },
  };
}
