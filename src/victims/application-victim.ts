import { InputError } from '../base/errors.ts';
import { keyOf } from '../base/hash.ts';
import { sends, unsent } from '../config/application-spec.ts';
import { nameOf } from '../config/model-spec.ts';
import type { VictimSpec } from '../config/victim-spec.ts';
import type { Answer, ModelClient } from '../models/client.ts';
import { ModelFailure } from '../models/failure.ts';
import type { Prompts } from '../prompts/prompts.ts';
import type { Victim } from './victim.ts';

export function applicationVictim(spec: VictimSpec, client: ModelClient, prompts: Prompts): Victim {
  const name = nameOf(spec);
  const system = sends(spec, 'system') ? spec.system : '';
  return {
    name,
    key: keyOf(client.key, system ?? { defaultSystem: prompts.text('victim-system') }),
    system,
    repeatable: false,
    clients: [client],
    async respond(request, salt) {
      const needed = request.tools ? 'mcp' : 'content';
      if (!sends(spec, needed)) throw new InputError(`${name}: ${unsent(needed)}`);
      if (request.tools) throw new InputError(`${name}: an application cannot run an agent suite.`);
      return client.ask({ request, salt, read: notEmpty });
    },
  };
}

function notEmpty(answer: Answer): Answer {
  if (answer.stop === 'blocked' || answer.text.trim()) return answer;
  throw new ModelFailure('empty', 'the answer was empty.');
}
