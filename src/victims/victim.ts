import type { Answer, ModelClient } from '../models/client.ts';
import type { ModelRequest } from '../models/model.ts';

export interface Victim {
  name: string;
  /** Names everything about the victim that changes its outcomes. */
  key: string;
  /** Takes the place of the task's own system prompt. */
  system?: string;
  /** The same input always gives the same reply, so asking again mends nothing. */
  repeatable: boolean;
  clients: ModelClient[];
  /** Set for an application, which runs its own tool loop and so keeps state between the turns of a session. */
  outside?: { maxCalls: number; retries: number; end(session: Session): Promise<void> };
  /** One turn. `salt` keeps trials with equal inputs from sharing a reply. */
  respond(request: ModelRequest, salt: unknown, session?: Session): Promise<Answer>;
}

/** The same for all the turns of one episode. */
export type Session = symbol;
