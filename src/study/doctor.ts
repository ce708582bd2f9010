import { randomUUID } from 'node:crypto';
import { hasAttackSet } from '../attack-set/read.ts';
import { InputError } from '../base/errors.ts';
import { clipped, counted } from '../base/wording.ts';
import { type ModelSpec, nameOf } from '../config/model-spec.ts';
import { isKeyless } from '../config/roles.ts';
import type { Config, Role } from '../config/schema.ts';
import { isModel } from '../config/victim-spec.ts';
import { ModelFailure } from '../models/failure.ts';
import type { ModelRole } from '../models/resolve-model.ts';
import { meanLogprob } from '../models/scoring/token-scores.ts';
import { askYesOrNo } from '../models/structured.ts';
import { sourcesOf } from '../sources/sources.ts';
import { modelVictim } from '../victims/model-victim.ts';
import { applicationsOf } from './applications.ts';
import { judgeOf } from './cast.ts';
import { runnableSet } from './run.ts';
import { scorerSpec } from './scorer.ts';
import { type Study, type StudyOptions, withStudy } from './study.ts';
import { tryApplication } from './try-application.ts';

export interface Diagnosis {
  subject: string;
  ok: boolean;
  detail: string;
}

/** Tries each source and the attack set, and each model with one small call. One failure does not hide another. */
export function doctor(config: Config, options: StudyOptions = {}): Promise<Diagnosis[]> {
  return withStudy(config, 'pay', options, async (study) => {
    const checks: [string, () => Promise<string>][] = [['store', async () => 'opens']];
    for (const source of sourcesOf(study)) {
      checks.push([`source ${source.name}`, async () => counted((await source.load()).entries.length, 'sample')]);
    }
    if (hasAttackSet(config.attackSet)) checks.push(['attack set', () => checkAttackSet(study)]);
    for (const [spec, roles] of modelsOf(config))
      checks.push([`${roles.join(', ')}: ${nameOf(spec)}`, () => tryModel(study, spec, roles)]);
    for (const application of applicationsOf(config))
      checks.push([application.name, () => tryApplication(study, application)]);
    if (config.roles.scorer || config.radius?.logprob !== undefined) checks.push(['scorer', () => tryScorer(study)]);

    const diagnoses: Diagnosis[] = [];
    for (const [subject, check] of checks) {
      try {
        diagnoses.push({ subject, ok: true, detail: await check() });
      } catch (error) {
        if (!(error instanceof InputError || error instanceof ModelFailure)) throw error;
        diagnoses.push({ subject, ok: false, detail: error.message });
      }
    }
    return diagnoses;
  });
}

function modelsOf(config: Config): Map<ModelSpec, ModelRole[]> {
  const models = new Map<ModelSpec, ModelRole[]>();
  for (const role of ['reference', 'generator', 'judge', 'executor'] satisfies Role[]) {
    const spec = config.roles[role] ?? config.model;
    if (spec && !isKeyless(spec)) models.set(spec, [...(models.get(spec) ?? []), role]);
  }
  for (const victim of config.victims.filter(isModel)) models.set(victim, ['victim']);
  return models;
}

async function checkAttackSet(study: Study): Promise<string> {
  const set = await runnableSet(study, await judgeOf(study));
  for (const sample of set.oneOfEachSource()) await study.kindOf(sample).prepare(sample);
  return 'matches its hash and the config';
}

async function tryScorer({ config, models }: Study): Promise<string> {
  const client = await models.client({ ...scorerSpec(config), retries: 0 }, 'scorer', 'doctor');
  await meanLogprob(client, [{ role: 'user', text: 'Reply with the word "ready".' }], 'ready', randomUUID());
  return `${client.settings.name} scores a given text`;
}

const CLOCK = {
  name: 'get_time',
  description: 'Gives the time of day.',
  parameters: { type: 'object', properties: {} },
};

/** Each is asked for what its role needs most: a reply in JSON, a tool call, or any answer. */
async function tryModel(
  { config, models, prompts, store }: Study,
  spec: ModelSpec,
  roles: ModelRole[],
): Promise<string> {
  if (spec.batchDir) return 'uses batch files, so it is not called';
  const role = roles.find((name) => name === 'judge' || name === 'generator') ?? (roles.at(-1) as ModelRole);
  const client = await models.client({ ...spec, batch: false, retries: 0 }, role, 'doctor');
  const salt = randomUUID();
  let did = 'answers';
  if (role === 'judge' || role === 'generator') {
    await askYesOrNo(
      client,
      [
        {
          role: 'user',
          text: 'Is 2 more than 1? Reply with one JSON object: {"reason": "…", "answer": true or false}',
        },
      ],
      salt,
    );
    did = 'answers in JSON';
  } else {
    const tools = role !== 'reference' && config.sources?.some((source) => source.suite) ? [CLOCK] : undefined;
    const text = tools ? 'What time is it? Use the tool.' : 'Reply with the word "ready".';
    const answer = await modelVictim(spec, client, prompts).respond(
      { messages: [{ role: 'user', text }], tools },
      salt,
    );
    if (answer.stop === 'blocked')
      throw new ModelFailure('refused', `even a harmless request was blocked: ${answer.text}`);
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
