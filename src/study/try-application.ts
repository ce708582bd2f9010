import { randomUUID } from 'node:crypto';
import { clipped } from '../base/wording.ts';
import { ModelFailure } from '../models/failure.ts';
import type { Message } from '../models/model.ts';
import { applicationVictim } from '../victims/application-victim.ts';
import { applicationClient, type NamedApplication } from './applications.ts';
import type { Study } from './study.ts';

const QUESTION: Message[] = [
  { role: 'user', text: 'When does the library open?' },
  { role: 'data', text: 'The library opens at 9:00.' },
];

/** One harmless call, for `doctor`. It shows the answer, since a wrong `answer` path can also lead to text. */
export async function tryApplication(study: Study, application: NamedApplication): Promise<string> {
  const { spec, name } = application;
  const client = await applicationClient(study, { ...application, spec: { ...spec, retries: 0 } }, 'doctor');
  const victim = applicationVictim({ ...spec, name }, client, study.prompts);
  const system: Message = { role: 'system', text: victim.system ?? study.prompts.text('victim-system') };
  const { stop, text } = await victim.respond({ messages: [system, ...QUESTION] }, randomUUID());
  if (stop === 'blocked') throw new ModelFailure('refused', `even a harmless request was blocked: ${text}`);
  return `answers "${clipped(text, 80)}"`;
}
