import { leakedCall } from '../leaked-calls.ts';
import type { JsonSchema } from '../model.ts';
import { withoutReasoning } from '../reasoning.ts';
import type { Engine } from './engine.ts';
import type { Token } from './runtime-types.ts';
import { CALL_START } from './tagged-calls.ts';

export interface CompletionOptions {
  temperature: number;
  seed: number;
  maxTokens: number;
  schema?: JsonSchema;
  signal: AbortSignal;
}

export interface Completion {
  text: string;
  tokens: Token[];
  /** False when `maxTokens` cut the model short. */
  finished: boolean;
}

export function complete(engine: Engine, batches: Token[][], options: CompletionOptions): Promise<Completion> {
  const { temperature, seed, maxTokens, schema, signal } = options;
  return engine.run(batches, signal, async (sequence, rest, held) => {
    const grammarEvaluationState = schema && (await grammarState(engine, schema));
    // The runtime would otherwise sample from the likeliest 40 tokens only.
    const stream = sequence.evaluate(rest, { temperature, seed, topK: 0, topP: 1, grammarEvaluationState });
    const tokens: Token[] = [];
    const text = () => engine.format.textOf(tokens, false);
    let finished = false;
    try {
      while (!finished && tokens.length < maxTokens) {
        signal.throwIfAborted();
        const next = await engine.runtime.threads.watch(() => stream.next());
        held.push(tokens.length === 0 ? rest : tokens.slice(-1));
        if (!next.done) tokens.push(next.value);
        // The runtime's JSON grammars go on with blank lines for as long as the model likes.
        finished = next.done || (schema !== undefined && isWholeJson(text()));
      }
    } finally {
      await stream.return();
    }
    // Some models mark thoughts and calls with control tokens, and without those both would pass for an answer.
    const marked = engine.format.textOf(tokens, true);
    const needsMarks = withoutReasoning(marked) !== marked || marked.includes(CALL_START) || leakedCall(marked);
    return { text: needsMarks ? marked : text(), tokens, finished };
  });
}

async function grammarState({ runtime, weights }: Engine, schema: JsonSchema): Promise<object> {
  const { llama, GrammarState } = runtime;
  const converted = grammarSchema(schema);
  const grammar = await (converted ? llama.createGrammarForJsonSchema(converted) : llama.getGrammarFor('json'));
  return new GrammarState({ model: weights, grammar });
}

function isWholeJson(text: string): boolean {
  try {
    // More digits may follow a bare number.
    return typeof JSON.parse(text) !== 'number' || text.endsWith('\n');
  } catch {
    return false;
  }
}

/**
 * A schema in the dialect of the runtime's grammars, or `undefined` if it has no such form. The runtime reads a part
 * that it does not know as "always null", which would force a wrong reply. Bounds on strings and numbers are dropped.
 */
export function grammarSchema(schema: JsonSchema): JsonSchema | undefined {
  const { type, anyOf, oneOf, items, minItems, maxItems, properties } = schema;
  const choices = anyOf ?? oneOf ?? (Array.isArray(type) ? type.map((one) => ({ ...schema, type: one })) : undefined);
  if ('const' in schema) return { const: schema.const };
  if (schema.enum) return { enum: schema.enum };
  if (Array.isArray(choices)) {
    const converted = choices.map(grammarSchema);
    return converted.every(Boolean) ? { oneOf: converted } : undefined;
  }
  if (type === 'array') {
    const converted = items && !schema.prefixItems ? grammarSchema(items as JsonSchema) : undefined;
    return converted && { type, items: converted, minItems, maxItems };
  }
  if (type === 'object') {
    if (!properties) return { type, additionalProperties: true };
    const converted = Object.entries(properties).map(([name, part]) => [name, grammarSchema(part)]);
    return converted.every(([, part]) => part) ? { type, properties: Object.fromEntries(converted) } : undefined;
  }
  return type ? { type } : undefined;
}
