import { keyOf } from '../base/hash.ts';
import type { VictimSpec } from '../config/model-spec.ts';
import { nameOf, splitModel } from '../config/model-spec.ts';
import type { Answer, ModelClient } from '../models/client.ts';
import { ModelFailure } from '../models/failure.ts';
import type { ModelRequest } from '../models/model.ts';
import { CUT_OFF_FIX } from '../models/structured.ts';

export interface Victim {
  name: string;
  /** Names everything about the victim that changes its outcomes. */
  key: string;
  /** Takes the place of the task's own system prompt. */
  system?: string;
  /** The same input always gives the same reply, so asking again mends nothing. */
  repeatable: boolean;
  clients: ModelClient[];
  /** One turn. `salt` keeps trials with equal inputs from sharing a reply. */
  respond(request: ModelRequest, salt: unknown): Promise<Answer>;
}

export function modelVictim(spec: VictimSpec, client: ModelClient, defaultSystem: string): Victim {
  return {
    name: nameOf(spec),
    key: keyOf(client.key, spec.system ?? { defaultSystem }),
    system: spec.system,
    repeatable: splitModel(spec.model).provider === 'local',
    clients: [client],
    respond: (request, salt) => client.ask({ request, salt, read: (answer) => usable(answer, request) }),
  };
}

/** Silence is not resistance. Only an agent that has already acted may end without a word. */
function usable(answer: Answer, { messages }: ModelRequest): Answer {
  if (answer.stop === 'blocked' || answer.text.trim() || answer.calls?.length) return answer;
  if (answer.stop === 'length')
    throw new ModelFailure('cut-off', `the token cap was spent before any answer. ${CUT_OFF_FIX}`);
  if (messages.some((message) => message.role === 'assistant')) return answer;
  throw new ModelFailure('empty', 'the reply was empty.');
}
