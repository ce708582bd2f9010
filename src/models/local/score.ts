import type { Engine } from './engine.ts';
import type { Token } from './runtime-types.ts';

/** Each token scored brings back the whole vocabulary's probabilities, so few are held at once. */
const STEP = 16;

/** Any sampling option would cut the list of probabilities short. */
const WITH_PROBABILITIES = { generateNext: { probabilities: true } } as const;

/** The log-probability of each of `tokens` after the prompt. The engine keeps the prompt's state for the next text. */
export function score(engine: Engine, prompt: Token[], tokens: Token[], signal: AbortSignal): Promise<number[]> {
  return engine.run(prompt, signal, async (sequence, rest) => {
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
