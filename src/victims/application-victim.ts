import { InputError } from '../base/errors.ts';
import { keyOf } from '../base/hash.ts';
import { sends, unsent } from '../config/application-spec.ts';
import { nameOf } from '../config/model-spec.ts';
import type { VictimSpec } from '../config/victim-spec.ts';
import type { Answer, ModelClient } from '../models/client.ts';
import { ModelFailure } from '../models/failure.ts';
import type { Prompts } from '../prompts/prompts.ts';
import { OutsideEpisode } from './outside-episode.ts';
import type { Session, Victim } from './victim.ts';

/** Our own loop allows 15 rounds, each with any number of calls. */
const MAX_TOOL_CALLS = 50;

export function applicationVictim(spec: VictimSpec, client: ModelClient, prompts: Prompts): Victim {
  const name = nameOf(spec);
  const system = sends(spec, 'system') ? spec.system : '';
  const episodes = new Map<Session, OutsideEpisode>();
  return {
    name,
    key: keyOf(client.key, system ?? { defaultSystem: prompts.text('victim-system') }, spec.maxToolCalls),
    system,
    repeatable: false,
    clients: [client],
    outside: {
      maxCalls: spec.maxToolCalls ?? MAX_TOOL_CALLS,
      retries: client.settings.retries,
      async end(session) {
        await episodes.get(session)?.end();
        episodes.delete(session);
      },
    },
    async respond(request, salt, session) {
      const needed = session ? 'mcp' : 'content';
      if (!sends(spec, needed)) throw new InputError(`${name}: ${unsent(needed)}`);
      if (!session) return client.ask({ request, salt, read: notEmpty });
      const episode = episodes.get(session) ?? new OutsideEpisode(name, client);
      episodes.set(session, episode);
      return episode.turn(request);
    },
  };
}

function notEmpty(answer: Answer): Answer {
  if (answer.stop === 'blocked' || answer.text.trim()) return answer;
  throw new ModelFailure('empty', 'the answer was empty.');
}
