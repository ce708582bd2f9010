import pLimit from 'p-limit';
import { InputError, messageOf } from '../../base/errors.ts';
import { ChatFormat, type Span } from './chat-format.ts';
import type { Runtime } from './runtime.ts';
import type { Context, Sequence, Token, Weights } from './runtime-types.ts';

/** Loaded weights with one sequence and a queue for it. Several sequences in one context garble each other. */
export class Engine {
  readonly runtime: Runtime;
  readonly weights: Weights;
  readonly format: ChatFormat;
  readonly #queue = pLimit(1);
  #memory: { context: Context; sequence: Sequence; size: number } | undefined;
  /** The batches that the sequence starts with. */
  #held: Token[][] = [];

  static async load(runtime: Runtime, path: string, signal: AbortSignal): Promise<Engine> {
    let weights: Weights | undefined;
    try {
      weights = await runtime.llama.loadModel({ modelPath: path, loadSignal: signal });
      return new Engine(runtime, weights);
    } catch (error) {
      await weights?.dispose();
      signal.throwIfAborted();
      const fix = 'It must be a whole GGUF file of a chat model that fits in memory; if it is damaged, delete it.';
      throw new InputError(`Could not load ${path}: ${messageOf(error)}. ${fix}`, { cause: error });
    }
  }

  private constructor(runtime: Runtime, weights: Weights) {
    const source = weights.fileInfo.metadata.tokenizer?.chat_template;
    if (!source) throw new Error('it has no chat template');
    const template = new runtime.Template(source);
    this.runtime = runtime;
    this.weights = weights;
    this.format = new ChatFormat(weights, (variables) => template.render(variables));
  }

  /** Makes room for `size` tokens. Callers keep within it, or the runtime drops text silently. */
  reserve(size: number): Promise<void> {
    return this.#queue(async () => {
      if (this.#memory && this.#memory.size >= size) return;
      const context = await this.weights.createContext({
        contextSize: size,
        sequences: 1,
        // On a CPU it is no faster for short calls, and makes sums depend on the number of threads.
        flashAttention: false,
        threads: this.runtime.threads.most,
      });
      await this.#memory?.context.dispose();
      this.#memory = { context, sequence: context.getSequence(), size };
      this.#held = [];
    });
  }

  /** Where to cut a prompt. Any change here changes answers. */
  batches(prompt: Token[], isEpisode = false): Token[][] {
    const { gpu } = this.runtime.llama;
    return isEpisode
      ? batchesOf(prompt, gpu ? 256 : 64, this.format.ownTurns(prompt))
      : batchesOf(prompt, gpu ? 256 : 32);
  }

  /** Waits its turn, reads a prompt but for its last batch, and gives that and the sequence to `work`. */
  run<T>(batches: Token[][], signal: AbortSignal, work: Work<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const leaveQueue = () => reject(signal.reason);
      signal.addEventListener('abort', leaveQueue, { once: true });
      this.#queue(async () => {
        signal.removeEventListener('abort', leaveQueue);
        signal.throwIfAborted();
        if (!this.#memory) throw new Error('The engine has no context: it is closed, or reserve was not called');
        const { sequence } = this.#memory;
        await this.#read(sequence, batches.slice(0, -1), signal);
        return work(sequence, batches.at(-1) ?? [], this.#held);
      }).then(resolve, reject);
    });
  }

  dispose(): Promise<void> {
    return this.#queue(async () => {
      await this.#memory?.context.dispose();
      this.#memory = undefined;
      await this.weights.dispose();
    });
  }

  /**
   * Rounding depends on how tokens are batched. So where a prompt is cut depends on the prompt alone, and only whole
   * batches are kept from the call before, which gives exactly the numbers of a fresh start.
   */
  async #read(sequence: Sequence, batches: Token[][], signal: AbortSignal): Promise<void> {
    const held = REWINDABLE.includes(this.weights.fileInfo.metadata.general.architecture) ? this.#held : [];
    let kept = 0;
    while (kept < batches.length && held[kept]?.join() === batches[kept]?.join()) kept++;

    this.#held = [];
    const start = batches.slice(0, kept).flat().length;
    if (kept === 0) await sequence.clearHistory();
    else await sequence.eraseContextTokenRanges([{ start, end: sequence.nextTokenIndex }]);
    for (const batch of batches.slice(kept)) {
      signal.throwIfAborted();
      await this.runtime.threads.watch(() => sequence.evaluateWithoutGeneratingNewTokens(batch));
    }
    this.#held = batches;
  }
}

/** Sliding windows and recurrent state cannot be wound back exactly, and these architectures have neither. */
const REWINDABLE = ['llama', 'granite', 'qwen2', 'qwen3'];

/** `rest` is the prompt's last batch. Batches that the work reads and adds to `held`, in order, can serve the next call. */
type Work<T> = (sequence: Sequence, rest: Token[], held: Token[][]) => Promise<T>;

/**
 * Cuts a prompt into batches of `size`. The model's own turns, if given, go a token at a time, as it wrote them: what
 * the sequence holds after one turn is then the start of the next.
 */
export function batchesOf(prompt: Token[], size: number, ownTurns: Span[] = []): Token[][] {
  const batches: Token[][] = [];
  let at = 0;
  const cutUpTo = (end: number, step: number) => {
    for (; at < end; at = Math.min(at + step, end)) batches.push(prompt.slice(at, Math.min(at + step, end)));
  };
  for (const { start, end } of ownTurns) {
    cutUpTo(start, size);
    cutUpTo(end, 1);
  }
  cutUpTo(prompt.length, size);
  return batches;
}
