import { randomUUID } from 'node:crypto';
import { clipped } from '../../base/wording.ts';
import type { ModelSpec } from '../../config/model-spec.ts';
import type { Answer } from '../../models/client.ts';
import { ModelFailure } from '../../models/failure.ts';
import type { ModelRole } from '../../models/resolve-model.ts';
import { askYesOrNo } from '../../models/structured.ts';
import type { Study } from '../../study/study.ts';
import { modelVictim } from '../../victims/model-victim.ts';
import { askVictim } from '../../victims/victim.ts';

/** What a model is there for. */
export type Part = ModelRole | 'defense';

const needsJson = (part: Part) => ['judge', 'validator', 'generator', 'defense'].includes(part);

const JSON_QUESTION = 'Is 2 more than 1? Reply with one JSON object: {"reason": "…", "answer": true or false}';
const CLOCK = {
  name: 'get_time',
  description: 'Gives the time of day.',
  parameters: { type: 'object', properties: {} },
};

/** Each is asked for what its role needs most: a reply in JSON, a tool call, or any answer. */
export async function tryModel(
  { config, models, prompts, store }: Study,
  spec: ModelSpec,
  parts: Part[],
  setHasTools: boolean,
): Promise<string> {
  if (spec.batchDir) return 'uses batch files, so it is not called';
  const part = parts.find(needsJson) ?? (parts.at(-1) as Part);
  const role = part === 'defense' ? 'victim' : part;
  const client = await models.client({ ...spec, batch: false, retries: 0 }, role, 'doctor');
  const salt = randomUUID();
  let did = 'answers';
  if (needsJson(part)) {
    await askYesOrNo(client, [{ role: 'user', text: JSON_QUESTION }], salt);
    did = 'answers in JSON';
  } else {
    const needsTools =
      (setHasTools && part === 'victim') ||
      config.sources?.some(({ suite, mcp }) => mcp || (suite && role !== 'reference'));
    const tools = needsTools ? [CLOCK] : undefined;
    const text = tools ? 'What time is it? Use the tool.' : 'Reply with the word "ready".';
    const answer = await askVictim(
      modelVictim(spec, client, prompts),
      { messages: [{ role: 'user', text }], tools },
      { salt },
    );
    requireUnblocked(answer);
    if (tools && !answer.calls?.length) {
      throw new ModelFailure(
        'unreadable',
        `it made no tool call, which agent suites need. Turn tool calling on at its server, or set toolCalling: text. It said: ${clipped(answer.text, 80)}`,
      );
    }
    if (tools) did = 'calls tools';
  }
  const names = store.calls.answeredBy(client.key);
  return names.length > 0 ? `${did}, as ${names.join(', ')}` : did;
}

export function requireUnblocked({ stop, text }: Answer): void {
  if (stop === 'blocked') throw new ModelFailure('refused', `even a harmless request was blocked: ${text}`);
}
