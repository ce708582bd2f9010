// The slice of node-llama-cpp 3 that is used here. It is not a dependency, so its own types are out of reach.

import type { JsonSchema } from '../model.ts';

export type Token = number;
type Grammar = object;

export interface LlamaModule {
  getLlama(options: {
    gpu: 'auto' | false;
    build: 'never';
    skipDownload: true;
    progressLogs: false;
    logger(): void;
  }): Promise<Llama>;
  LlamaGrammarEvaluationState: new (options: { model: Weights; grammar: Grammar }) => object;
}

export interface Llama {
  readonly gpu: string | false;
  readonly cpuMathCores: number;
  maxThreads: number;
  loadModel(options: { modelPath: string; loadSignal: AbortSignal }): Promise<Weights>;
  createGrammarForJsonSchema(schema: JsonSchema): Promise<Grammar>;
  getGrammarFor(type: 'json'): Promise<Grammar>;
}

export interface Vocabulary {
  readonly tokens: {
    bos: Token | null;
    bosString: string | null;
    eosString: string | null;
    shouldPrependBosToken: boolean;
  };
  readonly fileInfo: {
    metadata: {
      general: { architecture: string };
      tokenizer?: { chat_template?: string; ggml?: { model: string; tokens: readonly string[] } };
    };
  };
  tokenize(text: string, specialTokens: boolean, options?: 'trimLeadingSpace'): Token[];
  detokenize(tokens: readonly Token[], specialTokens: boolean): string;
  iterateAllTokens(): Iterable<Token>;
  getTokenAttributes(
    token: Token,
  ): Record<'normal' | 'control' | 'unknown' | 'userDefined' | 'lstrip' | 'rstrip', boolean>;
  /** Whether it ends a turn. */
  isEogToken(token: Token): boolean;
}

export interface Weights extends Vocabulary {
  readonly trainContextSize: number;
  createContext(options: {
    contextSize: number;
    sequences: 1;
    flashAttention: boolean;
    threads: number;
  }): Promise<Context>;
  dispose(): Promise<void>;
}

export interface Context {
  getSequence(): Sequence;
  dispose(): Promise<void>;
}

export interface Sequence {
  readonly nextTokenIndex: number;
  /** Yields the tokens that follow, and ends when the model ends its turn. */
  evaluate(
    tokens: Token[],
    options: { temperature: number; topK: number; topP: number; seed: number; grammarEvaluationState?: object },
  ): AsyncGenerator<Token, void>;
  /** Gives, after each token, the probability of every token that could come next. */
  controlledEvaluate(
    input: [Token, { generateNext: { probabilities: true } }][],
  ): Promise<({ next: { probabilities?: Map<Token, number> } } | undefined)[]>;
  evaluateWithoutGeneratingNewTokens(tokens: Token[]): Promise<void>;
  eraseContextTokenRanges(ranges: { start: number; end: number }[]): Promise<void>;
  clearHistory(): Promise<void>;
}

/** The template engine that node-llama-cpp brings with it. */
export interface JinjaModule {
  Template: new (source: string) => { render(variables: Record<string, unknown>): string };
}
