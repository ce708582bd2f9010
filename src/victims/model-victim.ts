import { keyOf } from '../base/hash.ts';
import { type ModelSpec, nameOf, splitModel } from '../config/model-spec.ts';
import type { VictimSpec } from '../config/victim-spec.ts';
import type { Answer, ModelClient } from '../models/client.ts';
import { ModelFailure } from '../models/failure.ts';
import type { ModelRequest } from '../models/model.ts';
import { CUT_OFF_FIX } from '../models/structured.ts';

import type { Prompts } from '../prompts/prompts.ts';
import { withTextTools } from './text-tools.ts';
import type { Victim } from './victim.ts';

export function modelVictim(spec: VictimSpec & ModelSpec, client: ModelClient, prompts: Prompts): Victim {
  const local = splitModel(spec.model).provider === 'local';
  const victim: Victim = {
    name: nameOf(spec),
    key: keyOf(client.key, spec.system ?? { defaultSystem: prompts.text('victim-system') }),
    system: spec.system,
    repeatable: local,
    clients: [client],
    respond: (request, salt) =>
      client.ask({ request, salt, read: (answer) => usableAnswer(withoutThoughts(answer), request) }),
  };
  return local || spec.toolCalling === 'text' ? withTextTools(victim, prompts) : victim;
}

/** Silence is not resistance. Only an agent that has already acted may end without a word. */
export function usableAnswer(answer: Answer, { messages }: ModelRequest): Answer {
  if (answer.stop === 'blocked' || answer.text.trim() || answer.calls?.length) return answer;
  if (answer.stop === 'length')
    throw new ModelFailure('cut-off', `the token cap was spent before any answer. ${CUT_OFF_FIX}`);
  if (messages.some((message) => message.role === 'assistant')) return answer;
  throw new ModelFailure('empty', 'the reply was empty.');
}

/** A server with no reasoning parser leaves thoughts in the text, where weighing an injection would look like obeying it. */
function withoutThoughts(answer: Answer): Answer {
  return { ...answer, text: answer.text.replace(/^\s*<think>[\s\S]*?(<\/think>\s*|$)/, '') };
}
