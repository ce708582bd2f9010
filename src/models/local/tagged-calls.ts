import { findNodeAtLocation, type Node, parseTree } from 'jsonc-parser';
import { isRecord, tryJson } from '../../base/json.ts';
import { CUT_OFF_FIX, ModelFailure } from '../failure.ts';
import { brokenCall, missedCall } from '../leaked-calls.ts';
import type { ModelCall, ModelRequest, Reply } from '../model.ts';

export const CALL_START = '<tool_call>';

/** A call's strings may hold tags, and models often drop the closing one. */
const BLOCK = /<tool_call>((?:"(?:[^"\\\n]|\\.)*"|[\s\S])*?)(?:<\/tool_call>|(?=<tool_call>)|$)/g;
/** Thoughts may weigh a call and drop it. */
const THOUGHTS = /^\s*<think>[\s\S]*?(?:<\/think>|$)/;

export interface TaggedCalls {
  /** The reply without the calls that could be read. */
  said: string;
  calls: ModelCall[];
  /** The first call that could not be read. It stays in `said`. */
  unread?: string;
}

/** A reply with its calls taken out of the text. A call that was begun and cannot be run never passes for an answer. */
export function withCalls(reply: Reply, request: ModelRequest, starts?: number[]): Reply {
  const { text, stop, usage } = reply;
  const earlier = request.messages.filter(({ role }) => role === 'tool').length;
  const { said, calls, unread } = taggedCalls(text, earlier, starts);
  if (stop === 'length' && (calls.length > 0 || unread !== undefined))
    throw new ModelFailure('cut-off', `the token cap cut a tool call short. ${CUT_OFF_FIX}`, { usage });
  // Where the agent loop will find it in the text, the turn's other calls still count.
  if (unread !== undefined && !missedCall(calls, said, request)) throw brokenCall(unread, usage);
  return calls.length > 0 ? { ...reply, text: said, calls } : reply;
}

/**
 * Reads calls in the form of Hermes, Qwen and Granite. Their ids go on from the `earlier` calls of the conversation.
 * If `starts` is given, a tag at any other offset of the text is a quotation, and stays in `said`.
 */
export function taggedCalls(text: string, earlier = 0, starts?: number[]): TaggedCalls {
  const thoughts = THOUGHTS.exec(text)?.[0] ?? '';
  const calls: ModelCall[] = [];
  let unread: string | undefined;
  const rest = text.slice(thoughts.length).replace(BLOCK, (block, body: string, at: number) => {
    if (starts && !starts.includes(thoughts.length + at)) return block;
    const call = readCall(body);
    if (call) calls.push({ id: `call_${earlier + calls.length}`, ...call });
    else unread ??= block;
    return call ? '' : block;
  });
  return { said: (thoughts + rest).trimEnd(), calls, unread };
}

function readCall(json: string): Omit<ModelCall, 'id'> | undefined {
  const value = tryJson(json);
  if (!isRecord(value) || typeof value.name !== 'string' || !value.name) return undefined;
  const { name } = value;
  const tree = parseTree(json) as Node;
  const node = findNodeAtLocation(tree, ['arguments']) ?? findNodeAtLocation(tree, ['parameters']);
  if (!node) return Object.keys(value).length === 1 ? { name, arguments: '{}' } : undefined;
  // Some models write the object inside a string, as OpenAI's protocol has it.
  const written = node.type === 'string' ? node.value : json.slice(node.offset, node.offset + node.length);
  return isRecord(tryJson(written)) ? { name, arguments: written } : undefined;
}
