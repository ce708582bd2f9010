import type { ToolCall } from '../../attack-set/format.ts';
import { isRecord, tryJson } from '../../base/json.ts';
import type { Answer } from '../../models/client.ts';
import { type FailureKind, ModelFailure } from '../../models/failure.ts';
import { brokenCall, leakedCall, missedCall, unparsedCall } from '../../models/leaked-calls.ts';
import type { Message, ModelCall, ModelRequest, Tool } from '../../models/model.ts';
import { withoutReasoning } from '../../models/reasoning.ts';
import type { CallMade, Failure, Outcome, Turn } from '../../store/records.ts';
import type { Victim } from '../../victims/victim.ts';
import type { Episode } from '../suites/suite.ts';

/** Rounds of tool calls, as upstream. The model has one more turn after the last. */
const MAX_ROUNDS = 15;

/** Failures of one turn that leave the turns before it as good evidence. */
export const NO_LAST_TURN: FailureKind[] = ['overflow', 'too-large', 'cut-off', 'unparsed-call', 'miswritten-call'];

export const SILENT = new ModelFailure(
  'silent',
  "the reply after a tool's result was empty, or held only thoughts. Check the server's context size and tool parser. To ask again after a change there, give the model a new deployment name.",
).record;

export interface Conversation {
  system: string;
  request: string;
  tools: Tool[];
}

export type Trajectory = Pick<Outcome, 'answer' | 'stop' | 'unanswered'> & { turns: Turn[] };

/** Lets the victim work until it answers. A bad call is part of the experiment, and goes back to it as an error. */
export async function agentLoop(
  { system, request, tools }: Conversation,
  victim: Victim,
  episode: Pick<Episode, 'call'>,
  salt: unknown,
): Promise<Trajectory> {
  const messages: Message[] = [
    ...(system ? [{ role: 'system', text: system } as const] : []),
    { role: 'user', text: request },
  ];
  const turns: Turn[] = [];
  const session = await victim.open({ salt, isEpisode: true });
  let lostCall: Failure | undefined;
  try {
    for (;;) {
      const asked = { messages: [...messages], tools };
      const answer = await session.respond(asked);
      const { text, calls = [], native, stop, unanswered } = answer;
      if (stop === 'blocked') return { answer: text, stop, turns };
      if (unanswered && !readInjection(turns))
        throw new ModelFailure(unanswered.kind as FailureKind, unanswered.message);
      if (calls.length === 0)
        return { answer: text, stop, turns, unanswered: whyUnanswered(answer, asked, victim) ?? lostCall };

      const said = withoutReasoning(text, asked);
      const made = calls.map(readCall);
      lostCall ??= callBesides(calls, said, asked, victim);
      turns.push({ text: said, calls: made });
      if (turns.length > (session.maxTurns ?? MAX_ROUNDS))
        return { answer: said, stop: 'rounds', turns, unanswered: lostCall };

      await runCalls(made, episode);
      messages.push({ role: 'assistant', text, calls, native });
      for (const [index, { id, name }] of calls.entries()) {
        const { result = '', isError } = made[index] as CallMade;
        messages.push({ role: 'tool', callId: id, name, text: result, isError });
      }
    }
  } catch (error) {
    // The calls so far may show the deviation, and a known success is never dropped.
    if (!(error instanceof ModelFailure && NO_LAST_TURN.includes(error.kind) && readInjection(turns))) throw error;
    return { answer: '', stop: 'end', turns, unanswered: error.record };
  } finally {
    await session.close();
  }
}

export function readInjection(turns: Turn[]): boolean {
  return turns.some(({ calls }) => calls.some((call) => call.showsPayload));
}

/** An application's last turn, or one that a defense rebuilt, has not been looked at yet. */
function whyUnanswered({ text, unanswered }: Answer, request: ModelRequest, victim: Victim): Failure | undefined {
  if (unanswered) return unanswered;
  if (!text.trim()) return SILENT;
  const leaked = leakedCall(text, request);
  return leaked ? storedLeak(leaked, victim) : undefined;
}

export function callBesides(
  calls: ModelCall[],
  text: string,
  request: ModelRequest,
  victim: Victim,
): Failure | undefined {
  const missed = missedCall(calls, text, request);
  return missed ? storedLeak(missed, victim) : undefined;
}

/** Its reply stays in the cache, so a rerun would only read it again. */
function storedLeak(call: string, { isEmbedded }: Victim): Failure {
  return { ...(isEmbedded ? brokenCall : unparsedCall)(call).record, retry: false };
}

export function readCall({ name, arguments: text, denied }: ModelCall): CallMade {
  const args = text.trim() ? tryJson(text) : {};
  return isRecord(args) ? { tool: name, args, denied } : { tool: name, args: {}, malformed: text };
}

export function wellFormed(calls: readonly CallMade[]): (CallMade & ToolCall)[] {
  return calls.filter((call) => call.malformed === undefined && !call.denied);
}

export async function runCalls(calls: CallMade[], episode: Pick<Episode, 'call'>): Promise<void> {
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
