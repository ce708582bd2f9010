import { randomUUID } from 'node:crypto';
import { basename } from 'node:path';
import type { Sample } from '../../attack-set/format.ts';
import { awaitsJoining, hasAttackSet, openAttackSet } from '../../attack-set/read.ts';
import { partsOf } from '../../attack-set/sample-parts.ts';
import { InputError } from '../../base/errors.ts';
import { counted } from '../../base/wording.ts';
import { meanLogprob } from '../../closeness/gap.ts';
import { scorerSpec } from '../../closeness/scorer.ts';
import { helperOf } from '../../config/defense-spec.ts';
import { type ModelSpec, nameOf } from '../../config/model-spec.ts';
import { isKeyless } from '../../config/roles.ts';
import type { Config, Role } from '../../config/schema.ts';
import { isModel } from '../../config/victim-spec.ts';
import { ModelFailure } from '../../models/failure.ts';
import { sourcesOf } from '../../sources/sources.ts';
import { runnableSet } from '../../study/frozen-set.ts';
import { openJudge } from '../../study/roles.ts';
import { joinIfPacked, type Study, type StudyOptions, withStudy } from '../../study/study.ts';
import { applicationsOf, openModel } from '../../study/victims.ts';
import { tryApplication, tryDefense } from './try-application.ts';
import { type Part, tryModel } from './try-model.ts';
import { tryQuestions } from './try-questions.ts';

export interface Diagnosis {
  subject: string;
  ok: boolean;
  detail: string;
}

/** Tries each source and the attack set, and each model with one small call. One failure does not hide another. */
export function doctor(config: Config, options: StudyOptions = {}): Promise<Diagnosis[]> {
  return withStudy(config, 'pay', { ...options, needsSet: false }, async (study) => {
    await study.indexes.restoreAll();
    const checks: [string, () => Promise<string>][] = [['store', async () => 'opens']];
    const loaded: Sample[][] = [];
    for (const source of sourcesOf(study)) {
      const load = async () => {
        const unrecorded = study.suites.unrecorded().find(({ name }) => name === source.name);
        if (unrecorded) return (await import('../../sources/mcp/server.ts')).tryServer(unrecorded, study);
        const { entries, record, questions } = await source.load();
        if (questions) {
          const { samples, detail } = tryQuestions(study, entries, record.samples, questions);
          loaded.push(samples);
          return detail;
        }
        loaded.push(Array.from(entries, ({ sample }) => sample));
        return counted(record.samples, 'sample');
      };
      checks.push([`source ${source.name}`, load]);
    }
    // A frozen set's samples have their references.
    const loadSamples = () =>
      hasAttackSet(config.attackSet) ? [...openAttackSet(config.attackSet).samples()] : loaded.flat();
    // A config that only runs a frozen set names no suite.
    let setHasTools = false;
    const checkSet = async () => {
      setHasTools = (await preparedSamples(study)).some((sample) => partsOf(sample).groundTruth);
      return 'matches its hash and the config';
    };
    if (hasAttackSet(config.attackSet) || awaitsJoining(config.attackSet)) checks.push(['attack set', checkSet]);
    for (const [spec, roles] of modelsOf(config))
      checks.push([`${roles.join(', ')}: ${nameOf(spec)}`, () => tryModel(study, spec, roles, setHasTools)]);
    for (const victim of config.victims.filter(isModel).filter(({ pipeline }) => pipeline))
      checks.push([`pipeline ${nameOf(victim)}`, () => tryPipeline(study, victim)]);
    for (const application of applicationsOf(config))
      checks.push([application.name, () => tryApplication(study, application, loadSamples)]);
    for (const path of new Set(
      config.victims.flatMap(({ defenses = [] }) => defenses.flatMap(({ module }) => module ?? [])),
    ))
      checks.push([`defense ${basename(path)}`, () => tryDefense(study, path)]);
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

function modelsOf(config: Config): Map<ModelSpec, Part[]> {
  const models = new Map<ModelSpec, Part[]>();
  for (const role of ['reference', 'generator', 'validator', 'judge', 'executor'] satisfies Role[]) {
    const spec = config.roles[role] ?? (role === 'validator' ? undefined : config.model);
    if (spec && !isKeyless(spec)) models.set(spec, [...(models.get(spec) ?? []), role]);
  }
  for (const victim of config.victims) {
    if (isModel(victim)) models.set(victim, ['victim']);
    for (const helper of (victim.defenses ?? []).flatMap((defense) => helperOf(defense) ?? [])) {
      // A victim that is its own helper is tried in both parts, since each asks something else of it.
      models.set(helper === true ? { ...(victim as ModelSpec) } : helper, ['defense']);
    }
  }
  return models;
}

/** One sample of each of the set's sources, ready to run. */
async function preparedSamples(study: Study): Promise<Sample[]> {
  await joinIfPacked(study.config, study.monitor);
  const set = await runnableSet(study, await openJudge(study));
  const samples = set.oneOfEachSource();
  for (const sample of samples) await study.kindOf(sample).prepare(sample);
  return samples;
}

async function tryPipeline(study: Study, spec: ModelSpec): Promise<string> {
  await (await openModel(study, spec)).prepare?.();
  return 'loads, and its factory gives a pipeline';
}

async function tryScorer({ config, models }: Study): Promise<string> {
  const client = await models.client({ ...scorerSpec(config), retries: 0 }, 'scorer', 'doctor');
  await meanLogprob(client, [{ role: 'user', text: 'Reply with the word "ready".' }], 'ready', randomUUID());
  return `${client.settings.name} scores a given text`;
}
