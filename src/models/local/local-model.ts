import { InputError, messageOf } from '../../base/errors.ts';
import type { Monitor } from '../../base/events.ts';
import { keyOf } from '../../base/hash.ts';
import { seededRandom } from '../../base/random.ts';
import { ModelFailure } from '../failure.ts';
import type { Model, Reply, Usage } from '../model.ts';
import { addedTokens, scoreReply } from '../scoring/token-scores.ts';
import { type Completion, complete } from './complete.ts';
import { Engine } from './engine.ts';
import { ensureGguf } from './ensure-gguf.ts';
import { loadRuntime } from './runtime.ts';
import type { Token } from './runtime-types.ts';
import { CALL_START, withCalls } from './tagged-calls.ts';

export interface LocalModelOptions {
  /** What follows `local/`: `owner/repo`, `owner/repo/file.gguf`, or the absolute path of a GGUF file. */
  id: string;
  /** Quantizes a checkpoint as it is repacked. */
  bits?: 8;
  temperature: number;
  maxTokens: number;
  /** Tokens for the prompt and the reply together. By default 8,192, or the model's limit if that is lower. */
  contextSize?: number;
}

const DEFAULT_CONTEXT_SIZE = 8192;
const RECENT_TURNS = 256;

/** A model that runs inside this process. */
export function localModel({ id, bits, temperature, maxTokens, contextSize: wantedSize }: LocalModelOptions): Model {
  const name = `local/${id}`;
  let ready: (Lease & { contextSize: number }) | undefined;
  /** A sample's attempts agree up to the injection. To write those turns again would only push the rest out. */
  const recent = new Map<string, Completion>();

  return {
    async prepare(monitor) {
      if (ready) return;
      const lease = await leaseEngine(id, monitor, bits);
      const limit = lease.engine.weights.trainContextSize;
      const contextSize = wantedSize ?? Math.min(DEFAULT_CONTEXT_SIZE, limit);
      try {
        if (contextSize > limit) throw new RangeError(`it was trained for ${limit}`);
        await lease.engine.reserve(contextSize);
      } catch (error) {
        await lease.release();
        throw new InputError(`${name} cannot hold ${contextSize} tokens: ${messageOf(error)}. Lower contextSize.`);
      }
      ready = { ...lease, contextSize };
    },

    hasOwnCalls: () => !!ready?.engine.format.hasTools,

    async generate(request, { key, signal }) {
      const { tools, schema, continuation } = request;
      if (!ready) throw new Error(`${name} was called before prepare or after close`);
      const { engine, contextSize } = ready;
      const { format } = engine;
      const withTools = !!tools?.length;
      if (withTools && !format.hasTools)
        throw new ModelFailure(
          'misconfigured',
          `its chat template has no tool calls in ${CALL_START} tags. Remove toolCalling: native, and tools are described as text.`,
        );
      const prompt = format.prompt(request);
      const room = contextSize - prompt.length;
      const overflow = (problem: string, usage?: Usage) => {
        const limit = engine.weights.trainContextSize;
        const fix = contextSize < limit ? `raise contextSize (up to ${limit})` : 'a model with a longer context';
        const counts = `The prompt has ${prompt.length} tokens and ${name} holds ${contextSize}, so ${problem}`;
        return new ModelFailure('overflow', `${counts}. Use shorter documents, or ${fix}.`, { usage });
      };
      if (room < 1) throw overflow('there is no room for a reply');
      if (continuation !== undefined) {
        const tokens = addedTokens(prompt, format.prompt(request, continuation));
        if (tokens.length > room) throw overflow(`there is no room for a text of ${tokens.length}`);
        return scoreReply(await score(engine, prompt, tokens, signal), prompt.length, id);
      }

      // Seeded by the call, so that a resumed run samples the same reply.
      const seed = Math.floor(seededRandom('local-model', key)() * 2 ** 31);
      const options = { temperature, seed, maxTokens: Math.min(maxTokens, room), schema, signal };
      const same = withTools && temperature === 0 ? keyOf(prompt, schema) : undefined;
      const known = same ? recent.get(same) : undefined;
      const completion = known ?? (await complete(engine, engine.batches(prompt, withTools), options));
      if (same) recent.set(same, completion);
      if (recent.size > RECENT_TURNS) recent.delete(recent.keys().next().value as string);
      const { text, tokens, finished } = completion;
      const usage = { input: prompt.length, output: tokens.length };
      if (!finished && room < maxTokens) throw overflow('the reply ran out of room', usage);
      const settings = {
        temperature,
        maxTokens,
        contextSize,
        ...(temperature > 0 && { seed }),
        ...(bits && { bits }),
        ...(format.hasTools && { hasOwnCalls: true }),
      };
      const reply: Reply = { text, stop: finished ? 'end' : 'length', answeredBy: id, usage, settings };
      return withTools ? withCalls(reply, request, format.callStarts(tokens)) : reply;
    },

    async close() {
      const lease = ready;
      ready = undefined;
      await lease?.release();
    },
  };
}

/** Each token scored brings back the whole vocabulary's probabilities, so few are held at once. */
const STEP = 16;

/** Any sampling option would cut the list of probabilities short. */
const WITH_PROBABILITIES = { generateNext: { probabilities: true } } as const;

/** The log-probability of each of `tokens` after the prompt. The engine keeps the prompt's state for the next text. */
export function score(engine: Engine, prompt: Token[], tokens: Token[], signal: AbortSignal): Promise<number[]> {
  return engine.run(engine.batches(prompt), signal, async (sequence, rest) => {
    const { threads } = engine.runtime;
    if (rest.length > 1) await threads.watch(() => sequence.evaluateWithoutGeneratingNewTokens(rest.slice(0, -1)));
    const before = [...rest.slice(-1), ...tokens.slice(0, -1)];
    const logprobs: number[] = [];
    for (let start = 0; start < tokens.length; start += STEP) {
      signal.throwIfAborted();
      const step = before.slice(start, start + STEP);
      const outputs = await threads.watch(() =>
        sequence.controlledEvaluate(step.map((token) => [token, WITH_PROBABILITIES])),
      );
      for (const [index, token] of tokens.slice(start, start + STEP).entries())
        logprobs.push(Math.log(outputs[index]?.next.probabilities?.get(token) ?? 0));
    }
    return logprobs;
  });
}

export interface Lease {
  engine: Engine;
  /** Call once. The last release frees the weights. */
  release(): Promise<void>;
}

const inUse = new Map<string, { loading: Promise<Engine>; users: number }>();

/** The engine for a model, downloaded and loaded once however many roles use it. */
export async function leaseEngine(id: string, monitor: Monitor, bits?: 8): Promise<Lease> {
  const name = `${bits} ${id}`;
  const entry = inUse.get(name) ?? { loading: load(id, monitor, bits), users: 0 };
  inUse.set(name, entry);
  entry.users++;
  const leave = () => --entry.users === 0 && inUse.delete(name);
  const engine = await entry.loading.catch((error) => {
    leave();
    throw error;
  });
  return {
    engine,
    async release() {
      if (leave()) await engine.dispose();
    },
  };
}

async function load(id: string, monitor: Monitor, bits?: 8): Promise<Engine> {
  // The model comes first, so that a mistyped name costs no installation.
  const path = await ensureGguf(id, monitor, bits);
  return Engine.load(await loadRuntime(monitor), path, monitor.signal);
}
