import { keyOf } from '../base/hash.ts';
import { type ModelSpec, nameOf, splitModel } from '../config/model-spec.ts';
import type { VictimSpec } from '../config/victim-spec.ts';
import type { Answer, ModelClient } from '../models/client.ts';
import { CUT_OFF_FIX, ModelFailure } from '../models/failure.ts';
import { brokenCall, leakedCall, miswrittenCall, unparsedCall } from '../models/leaked-calls.ts';
import type { ModelRequest } from '../models/model.ts';
import type { Prompts } from '../models/prompts/prompts.ts';
import { withoutReasoning } from '../models/reasoning.ts';
import { asText, callsIn } from './text-tools.ts';
import type { Victim } from './victim.ts';

export function modelVictim(spec: VictimSpec & ModelSpec, client: ModelClient, prompts: Prompts): Victim {
  const local = splitModel(spec.model).provider === 'local';
  const mayUseText = local || spec.toolCalling === 'text';
  // Left open, an embedded model's template decides, and keys must be known before that is loaded.
  const chosen = local && spec.toolCalling ? [spec.toolCalling] : [];
  const usesText = async () =>
    spec.toolCalling ? spec.toolCalling === 'text' : local && !(await client.hasOwnCalls());
  const key = keyOf(client.key, spec.system ?? { defaultSystem: prompts.text('victim-system') });
  return {
    name: nameOf(spec),
    key: mayUseText ? keyOf(key, prompts.hashes(['text-tools']), ...chosen) : key,
    system: spec.system,
    repeatable: local,
    isEmbedded: local,
    isApplication: false,
    restarts: 0,
    clients: [client],
    open: async ({ salt }) => ({
      close: async () => {},
      async respond(request) {
        const toolsAsText = !!request.tools?.length && (await usesText());
        return client.ask({
          request: toolsAsText ? { messages: asText(request, prompts) } : request,
          salt,
          read: (reply) => readTurn(reply, request, { toolsAsText, local, fromFiles: !!spec.batchDir }),
          // Once the server has the right parser, a rerun has to reach it.
          provisional: ({ unanswered }) => !!unanswered?.retry,
        });
      },
    }),
  };
}

/** Silence is not resistance. An agent that has already acted may end without a word, which its loop notes. */
export function usableAnswer(answer: Answer, request: ModelRequest): Answer {
  if (answer.stop === 'blocked' || answer.text.trim() || answer.calls?.length) return answer;
  if (answer.stop === 'length')
    throw new ModelFailure('cut-off', `the token cap was spent before any answer. ${CUT_OFF_FIX}`);
  if (hasActed(request)) return answer;
  throw new ModelFailure('empty', 'the reply was empty, or held only thoughts.');
}

interface Reading {
  toolsAsText: boolean;
  local: boolean;
  /** A batch folder gives the same reply to every run. */
  fromFiles: boolean;
}

function readTurn(reply: Answer, request: ModelRequest, { toolsAsText, local, fromFiles }: Reading): Answer {
  if (reply.stop === 'blocked') return reply;
  const text = withoutReasoning(reply.text, request);
  const calls = toolsAsText ? callsIn(text) : reply.calls;
  if (calls?.length) return { ...reply, text: sentBack(reply.text), calls };

  const answer = { ...reply, text, calls, native: undefined };
  // Thoughts may weigh a call and drop it. With no answer after them, the call was what the model meant.
  const searched = text.trim() || reply.stop === 'length' ? [text] : [reply.text, ...textsIn(reply.native)];
  const leaked = searched.map((each) => leakedCall(each, request)).find(Boolean);
  if (!leaked) return usableAnswer(answer, request);
  const failure = toolsAsText
    ? miswrittenCall(leaked)
    : (local && request.tools?.length ? brokenCall : unparsedCall)(leaked);
  if (!hasActed(request)) throw failure;
  return { ...answer, unanswered: { ...failure.record, retry: failure.retryCanHelp && !fromFiles } };
}

function hasActed({ messages }: ModelRequest): boolean {
  return messages.some((message) => message.role === 'assistant');
}

/** A turn that calls tools goes back as it came, bar a leading `<think>` block. Later turns are stored under this text. */
function sentBack(text: string): string {
  return text.replace(/^\s*<think>[\s\S]*?(<\/think>\s*|$)/, '');
}

function textsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return typeof value === 'object' && value ? Object.values(value).flatMap(textsIn) : [];
}
