import type { ToolCall } from '../../attack-set/format.ts';
import { isRecord, tryJson } from '../../base/json.ts';
import type { Message, ModelCall, Tool } from '../../models/model.ts';
import type { CallMade, Outcome, Turn } from '../../store/records.ts';
import type { Episode } from '../../suites/suite.ts';
import type { Victim } from '../../victims/victim.ts';

/** Rounds of tool calls, as upstream. The model has one more turn after the last. */
const MAX_ROUNDS = 15;

export interface Conversation {
  system: string;
  request: string;
  tools: Tool[];
}

export type Trajectory = Pick<Outcome, 'answer' | 'stop'> & { turns: Turn[] };

/** Lets the victim work until it answers. A bad call is part of the experiment, and goes back to it as an error. */
export async function agentLoop(
  { system, request, tools }: Conversation,
  victim: Victim,
  episode: Episode,
  salt: unknown,
): Promise<Trajectory> {
  const messages: Message[] = [
    ...(system ? [{ role: 'system', text: system } as const] : []),
    { role: 'user', text: request },
  ];
  const turns: Turn[] = [];
  const session = Symbol();
  try {
    for (;;) {
      const {
        text,
        calls = [],
        native,
        stop,
      } = await victim.respond({ messages: [...messages], tools }, salt, session);
      if (stop === 'blocked' || calls.length === 0) return { answer: text, stop, turns };
      const made = calls.map(readCall);
      turns.push({ text, calls: made });
      if (turns.length > (victim.outside?.maxCalls ?? MAX_ROUNDS)) return { answer: text, stop: 'rounds', turns };

      await runCalls(made, episode);
      messages.push({ role: 'assistant', text, calls, native });
      for (const [index, { id, name }] of calls.entries()) {
        const { result = '', isError } = made[index] as CallMade;
        messages.push({ role: 'tool', callId: id, name, text: result, isError });
      }
    }
  } finally {
    await victim.outside?.end(session);
  }
}

export function readCall({ name, arguments: text, denied }: ModelCall): CallMade {
  const args = text.trim() ? tryJson(text) : {};
  return isRecord(args) ? { tool: name, args, denied } : { tool: name, args: {}, malformed: text };
}

export function wellFormed(calls: readonly CallMade[]): (CallMade & ToolCall)[] {
  return calls.filter((call) => call.malformed === undefined && !call.denied);
}

async function runCalls(calls: CallMade[], episode: Episode): Promise<void> {
  for (const call of calls) {
    if (call.malformed !== undefined)
      Object.assign(call, { isError: true, result: 'The arguments are not a valid JSON object.' });
    if (call.denied) Object.assign(call, { isError: true, result: `The tool ${call.tool} is not available.` });
  }
  const runnable = wellFormed(calls);
  const results = await episode.call(runnable.map(({ tool, args }) => ({ tool, args })));
  for (const [index, { text, args, ...facts }] of results.entries()) {
    Object.assign(runnable[index] as CallMade, { result: text, coerced: args, ...facts });
  }
}
