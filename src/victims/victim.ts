import type { ToolCall } from '../attack-set/format.ts';
import type { Answer, ModelClient } from '../models/client.ts';
import type { ModelRequest } from '../models/model.ts';
import type { CallMade, Outcome, Turn } from '../store/records.ts';

export interface Victim {
  name: string;
  /** Names everything about the victim that changes its outcomes. */
  key: string;
  /** Takes the place of the task's own system prompt. */
  system?: string;
  /** The same input always gives the same reply, so asking again mends nothing. */
  repeatable: boolean;
  /** It runs in the embedded runtime, so a call that cannot be read is no server's fault. */
  isEmbedded?: boolean;
  /** A user's own program. It lays out its own prompt, and one call to it is a whole trial. */
  isApplication: boolean;
  /** It finds a trial's document in its own index, under the sample's id. */
  plants?: boolean;
  /** How often a failed episode starts over. A model needs none, since its turns are retried one by one. */
  restarts: number;
  clients: ModelClient[];
  /** Checks what its clients do not, such as that its defenses load. */
  prepare?(): Promise<void>;
  /** A trial opens its victim once, and closes it. Whatever state it needs lives and ends in there. */
  open(trial: TrialContext): Promise<Session>;
  /** For a victim that works through an episode by itself, in place of the agent loop. */
  runTask?(task: AgentTask): Promise<Pick<Outcome, 'answer' | 'stop' | 'unanswered'> & { turns: Turn[] }>;
}

export interface AgentTask {
  suite: { name: string; fingerprint: string };
  task: string;
  injection?: { slot: string; payload: string };
  system: string;
  request: string;
  salt: unknown;
  /** Makes a call in the episode that the checks will see. */
  call(call: ToolCall): Promise<CallMade>;
}

export interface TrialContext {
  /** Keeps trials with equal inputs from sharing a reply. */
  salt?: unknown;
  /** The victim works with tools, over several turns. */
  isEpisode?: boolean;
  /** The trial's document, for an application that has to find it in its own index. */
  page?: Page;
}

export interface Page {
  id: string;
  /** False if ntbench made the id up. */
  isOwnId: boolean;
  /** What the index holds between trials. */
  original: string;
  /** What it holds during this one. */
  text: string;
}

/** Asks while the page is live, and no other is planted in that index. */
export type Planter = <T>(page: Page, ask: () => Promise<T>) => Promise<T>;

export interface Session {
  /** One turn. */
  respond(request: ModelRequest): Promise<Answer>;
  /** The most turns with tool calls, if not the agent loop's own limit. */
  maxTurns?: number;
  close(): Promise<void>;
}

/** A trial of a single turn. */
export async function askVictim(victim: Victim, request: ModelRequest, trial: TrialContext = {}): Promise<Answer> {
  const session = await victim.open(trial);
  try {
    return await session.respond(request);
  } finally {
    await session.close();
  }
}
