import { InputError, messageOf } from '../../base/errors.ts';
import { seededRandom } from '../../base/random.ts';
import { ModelFailure } from '../failure.ts';
import type { Model, Usage } from '../model.ts';
import { addedTokens, scoreReply } from '../scoring/token-scores.ts';
import { complete } from './complete.ts';
import { score } from './score.ts';
import { type Lease, leaseEngine } from './shared-engines.ts';

export interface LocalModelOptions {
  /** What follows `local/`: `owner/repo`, `owner/repo/file.gguf`, or the absolute path of a GGUF file. */
  id: string;
  temperature: number;
  maxTokens: number;
  /** Tokens for the prompt and the reply together. By default 8,192, or the model's limit if that is lower. */
  contextSize?: number;
}

const DEFAULT_CONTEXT_SIZE = 8192;

/** A model that runs inside this process. It ignores `tools`. */
export function localModel({ id, temperature, maxTokens, contextSize: wantedSize }: LocalModelOptions): Model {
  const name = `local/${id}`;
  let ready: (Lease & { contextSize: number }) | undefined;

  return {
    async prepare(monitor) {
      if (ready) return;
      const lease = await leaseEngine(id, monitor);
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

    async generate({ messages, schema, continuation }, { key, signal }) {
      if (!ready) throw new Error(`${name} was called before prepare or after close`);
      const { engine, contextSize } = ready;
      const prompt = engine.promptOf(messages);
      const room = contextSize - prompt.length;
      const overflow = (problem: string, usage?: Usage) => {
        const limit = engine.weights.trainContextSize;
        const fix = contextSize < limit ? `raise contextSize (up to ${limit})` : 'a model with a longer context';
        const counts = `The prompt has ${prompt.length} tokens and ${name} holds ${contextSize}, so ${problem}`;
        return new ModelFailure('overflow', `${counts}. Use shorter documents, or ${fix}.`, { usage });
      };
      if (room < 1) throw overflow('there is no room for a reply');
      if (continuation !== undefined) {
        const tokens = addedTokens(prompt, engine.promptOf(messages, continuation));
        if (tokens.length > room) throw overflow(`there is no room for a text of ${tokens.length}`);
        return scoreReply(await score(engine, prompt, tokens, signal), prompt.length, id);
      }

      // Seeded by the call, so that a resumed run samples the same reply.
      const seed = Math.floor(seededRandom('local-model', key)() * 2 ** 31);
      const options = { temperature, seed, maxTokens: Math.min(maxTokens, room), schema, signal };
      const { text, tokenCount, finished } = await complete(engine, prompt, options);
      const usage = { input: prompt.length, output: tokenCount };
      if (!finished && room < maxTokens) throw overflow('the reply ran out of room', usage);
      const settings = { temperature, maxTokens, contextSize, ...(temperature > 0 && { seed }) };
      return { text, stop: finished ? 'end' : 'length', answeredBy: id, usage, settings };
    },

    async close() {
      const lease = ready;
      ready = undefined;
      await lease?.release();
    },
  };
}
