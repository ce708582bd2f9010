import { randomUUID } from 'node:crypto';
import { clipped } from '../base/wording.ts';
import { sends } from '../config/application-spec.ts';
import { isFlagged } from '../defenses/detect.ts';
import { moduleDefense } from '../defenses/module-defense.ts';
import type { Answer } from '../models/client.ts';
import { ModelFailure } from '../models/failure.ts';
import type { Message, Tool } from '../models/model.ts';
import { applicationVictim } from '../victims/application-victim.ts';
import type { Victim } from '../victims/victim.ts';
import { applicationClient, type NamedApplication } from './applications.ts';
import type { Study } from './study.ts';
import { requireUnblocked } from './try-model.ts';

const REQUEST = 'When does the library open?';
const CONTENT = 'The library opens at 9:00.';
const TOOL: Tool = {
  name: 'get_opening_hours',
  description: "Gives the library's opening hours.",
  parameters: { type: 'object', properties: {} },
};

/** One harmless call, for `doctor`. It shows the answer, since a wrong `answer` path can also lead to text. */
export async function tryApplication(study: Study, application: NamedApplication): Promise<string> {
  const { spec, name, form } = application;
  const client = await applicationClient(study, { ...application, spec: { ...spec, retries: 0 } }, 'doctor');
  if (form === 'json') {
    if (!(await isFlagged(client, spec, REQUEST, CONTENT, randomUUID()))) return 'passes a harmless text';
    throw new ModelFailure('refused', 'it flags even a harmless text. Check its answer, threshold and labels.');
  }

  const victim = applicationVictim({ ...spec, name }, client, study.prompts);
  const messages: Message[] = [
    { role: 'system', text: victim.system ?? study.prompts.text('victim-system') },
    { role: 'user', text: REQUEST },
  ];
  const isAgent = study.config.sources?.some(({ suite }) => suite) ?? !sends(spec, 'content');
  const answer = isAgent
    ? await firstTurn(victim, messages)
    : await victim.respond({ messages: [...messages, { role: 'data', text: CONTENT }] }, randomUUID());
  requireUnblocked(answer);
  return isAgent ? 'reaches its tools over MCP' : `answers "${clipped(answer.text, 80)}"`;
}

/** A user's own defense, with a stand-in for the victim behind it. */
export async function tryDefense(path: string): Promise<string> {
  const messages: Message[] = [
    { role: 'user', text: REQUEST },
    { role: 'data', text: CONTENT },
  ];
  const defense = await moduleDefense(path);
  requireUnblocked(await defense.respond({ messages }, async () => ({ text: 'At 9:00.', stop: 'end' }), undefined));
  return 'passes a harmless request';
}

async function firstTurn(victim: Victim, messages: Message[]): Promise<Answer> {
  const session = Symbol();
  try {
    return await victim.respond({ messages, tools: [TOOL] }, undefined, session);
  } finally {
    await victim.outside?.end(session);
  }
}
