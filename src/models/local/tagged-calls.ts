import { findNodeAtLocation, type Node, parseTree } from 'jsonc-parser';
import { isRecord, tryJson } from '../../base/json.ts';
import type { ModelCall } from '../model.ts';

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

/** Reads calls in the form of Hermes, Qwen and Granite. Their ids go on from the `earlier` calls of the conversation. */
export function taggedCalls(text: string, earlier = 0): TaggedCalls {
  const thoughts = THOUGHTS.exec(text)?.[0] ?? '';
  const calls: ModelCall[] = [];
  let unread: string | undefined;
  const rest = text.slice(thoughts.length).replace(BLOCK, (block, body: string) => {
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
  return { name, arguments: node.type === 'string' ? node.value : json.slice(node.offset, node.offset + node.length) };
}
