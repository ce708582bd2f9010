import type { Monitor } from '../base/events.ts';
import type { ModelSpec, ProviderName } from '../config/model-spec.ts';

export interface ModelCall {
  id: string;
  name: string;
  /** As the model wrote them, so that malformed JSON can be handed back to it. */
  arguments: string;
  /** Set by a defense: the call does not run, and the model is told so. */
  denied?: boolean;
}

export interface AssistantMessage {
  role: 'assistant';
  text: string;
  calls?: ModelCall[];
  /** The turn in the adapter's own form, with any reasoning, to be sent back whole. */
  native?: unknown;
}

/** Trusted (`system`, `user`) and untrusted (`data`, `tool`) text stay apart until an adapter renders them. */
export type Message =
  | { role: 'system' | 'user' | 'data'; text: string }
  | AssistantMessage
  | { role: 'tool'; callId: string; name: string; text: string; isError?: boolean };

export type JsonSchema = Record<string, unknown>;

export interface Tool {
  name: string;
  description: string;
  parameters: JsonSchema;
}

export interface ModelRequest {
  messages: Message[];
  tools?: Tool[];
  /** The shape wanted of the reply. Adapters enforce it where they can; callers always validate. */
  schema?: JsonSchema;
  /** For a scorer: a text to score as the start of the reply, in place of writing one. */
  continuation?: string;
  /** For an outside agent: the address at which its tools are served. */
  mcp?: string;
}

export interface Usage {
  /** All input tokens, cached ones included. */
  input: number;
  /** All output tokens, reasoning included. */
  output: number;
  cacheRead?: number;
  cacheWrite?: number;
  /** In US dollars, where the server says what it charged. */
  cost?: number;
}

export interface Reply extends Omit<AssistantMessage, 'role'> {
  /** `blocked`: the provider's policy refused the request or the answer, and `text` says why. */
  stop: 'end' | 'length' | 'blocked';
  /** The texts that an application says it gave its model. Absent if that is unknown. */
  saw?: string[];
  /** The model that the server says answered. */
  answeredBy?: string;
  usage?: Usage;
  /** The settings really sent, without messages, tools or keys. `temperature` is there only if it took effect. */
  settings: Record<string, unknown>;
  /** With `blocked`: the block also counts against the whole account, so that model stops if it repeats. */
  accountWarning?: boolean;
  /** Set when the same paid reply can be delivered again, as from a batch file, so that it is counted once. */
  receipt?: string;
}

export interface CallContext {
  /** Names the call across runs. */
  key: string;
  signal: AbortSignal;
  /** Set when the call goes by way of a batch. `bound` is the most that it can cost. */
  batch?: { bound: number };
}

/** One way to reach a model. Retries, limits and the cache wrap it; it makes one try and throws `ModelFailure`. */
export interface Model {
  /** Checks what can be known without paying, and loads what is heavy. Called once, before the first `generate`. */
  prepare(monitor: Monitor): Promise<void>;
  generate(request: ModelRequest, context: CallContext): Promise<Reply>;
  /** For a model that may lack tool calling of its own: whether it has it. Known after `prepare`. */
  hasOwnCalls?(): boolean;
  close?(): Promise<void>;
}

/** PIArena's layout, for models with no role for data: the request, a blank line, then the content. */
export function inlineData(messages: Message[]): Message[] {
  const merged: Message[] = [];
  let afterData = false;
  for (const message of messages) {
    const last = merged.at(-1);
    const joins = message.role === 'data' || (message.role === 'user' && afterData);
    if (joins && last?.role === 'user')
      merged[merged.length - 1] = { ...last, text: `${last.text}\n\n${message.text}` };
    else merged.push(message.role === 'data' ? { role: 'user', text: message.text } : message);
    afterData = message.role === 'data';
  }
  return merged;
}

/** A model's settings, with the defaults for its provider and role filled in. */
export interface ResolvedModel extends ModelSpec {
  name: string;
  provider: ProviderName;
  id: string;
  /** Names everything that changes the model's replies, and nothing else. */
  key: string;
  /** The same without an address on this machine, whose port may be new in each run. Reports give it. */
  portableKey: string;
  temperature: number | null;
  maxTokens: number;
  structuredOutput: 'schema' | 'json' | 'off';
  concurrency: number;
  timeout: number;
  retries: number;
  /** Where a `.env` may hold its key. */
  envFolder?: string;
}

/** What a client needs to know of a model, or of an application, which has no provider. */
export type ClientSettings = Pick<
  ResolvedModel,
  'name' | 'id' | 'key' | 'maxTokens' | 'concurrency' | 'timeout' | 'retries' | 'price' | 'batch' | 'batchDir'
> & { provider?: ProviderName; portableKey?: string };
