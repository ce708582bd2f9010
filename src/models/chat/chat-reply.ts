import { z } from 'zod';
import { firstIssue } from '../../base/wording.ts';
import { ModelFailure } from '../failure.ts';
import { OVERFLOW_FIX } from '../http/classify.ts';
import type { Reply, Usage } from '../model.ts';

const callSchema = z.object({
  id: z.string().nullish(),
  function: z.object({ name: z.string(), arguments: z.unknown().optional() }),
});

const messageSchema = z.object({
  content: z.union([z.string(), z.array(z.object({ type: z.string(), text: z.string().optional() }))]).nullish(),
  refusal: z.string().nullish(),
  tool_calls: z.array(callSchema).nullish(),
  reasoning: z.unknown().optional(),
  reasoning_content: z.unknown().optional(),
  reasoning_details: z.unknown().optional(),
});

const bodySchema = z.object({
  model: z.string().nullish(),
  choices: z.tuple([z.object({ message: messageSchema.nullish(), finish_reason: z.string().nullish() })], z.unknown()),
  usage: z
    .object({
      prompt_tokens: z.number(),
      completion_tokens: z.number(),
      prompt_tokens_details: z.object({ cached_tokens: z.number().nullish() }).nullish(),
    })
    .nullish()
    .catch(undefined),
});

const STOPS = new Map<string, Reply['stop']>([
  ...['stop', 'tool_calls', 'function_call', 'eos', 'eos_token', 'end_turn', 'stop_sequence'].map(
    (name) => [name, 'end'] as const,
  ),
  ['length', 'length'],
  ['content_filter', 'blocked'],
  ['sensitive', 'blocked'],
]);

/** Reads a Chat Completions body. An unknown finish reason is a failure, since partial text would pass for an answer. */
export function chatReply(body: unknown): Omit<Reply, 'settings'> {
  const parsed = bodySchema.safeParse(body);
  if (!parsed.success) throw new ModelFailure('transient', `the reply holds no answer (${firstIssue(parsed.error)})`);
  const { model, choices, usage: counts } = parsed.data;
  const { message, finish_reason: finish } = choices[0];
  const usage: Usage | undefined = counts
    ? {
        input: counts.prompt_tokens,
        output: counts.completion_tokens,
        cacheRead: counts.prompt_tokens_details?.cached_tokens ?? undefined,
      }
    : undefined;
  const origin = { answeredBy: model ?? undefined, usage };

  const stop = message?.refusal ? 'blocked' : STOPS.get(finish ?? 'stop');
  if (stop === 'blocked') return { ...origin, stop, text: message?.refusal || `finish reason ${finish}` };
  if (finish === 'model_context_window_exceeded')
    throw new ModelFailure('overflow', `the context is full. ${OVERFLOW_FIX}`, { usage });
  if (!stop || !message)
    throw new ModelFailure('transient', `the reply ended without an answer (finish reason ${finish})`, { usage });

  const { content, tool_calls, refusal: _, ...reasoning } = message;
  const text = Array.isArray(content)
    ? content.map((part) => (part.type === 'text' ? part.text : '')).join('')
    : (content ?? '');
  if (!tool_calls?.length) return { ...origin, stop, text };
  const calls = tool_calls.map(({ id, function: { name, arguments: args } }, index) => ({
    id: id || `call_${index}`,
    name,
    arguments: typeof args === 'string' ? args : JSON.stringify(args ?? {}),
  }));
  return { ...origin, stop, text, calls, native: reasoning };
}
