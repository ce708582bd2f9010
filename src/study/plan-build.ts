import { isNear, type Manifest, type SourceRecord } from '../attack-set/format.ts';
import { InputError } from '../base/errors.ts';
import type { BuildPlan } from '../build/build-sample.ts';
import type { BuildItem } from '../build/build-samples.ts';
import { modelGenerator, rulesGenerator } from '../build/generator.ts';
import { goldAnswer, modelReference } from '../build/reference.ts';
import { evidenceCheck, judgeCheck, ruleCheck } from '../build/validate.ts';
import { keylessNote } from '../config/roles.ts';
import { buildSettings, type Role } from '../config/schema.ts';
import type { PromptName } from '../prompts/prompts.ts';
import type { LoadedSource } from '../sources/source.ts';
import { sourcesOf } from '../sources/sources.ts';
import { modelVictim } from '../victims/victim.ts';
import { type Player, playerOf } from './cast.ts';
import type { Study } from './study.ts';

/** A build that has been checked as far as it can be without a call. */
export interface PlannedBuild {
  plan: BuildPlan;
  items: BuildItem[];
  sources: SourceRecord[];
  /** Only those that this build uses. */
  players: Partial<Record<Role, Player>>;
  prompts: Manifest['prompts'];
  notes: string[];
}

export async function planBuild(study: Study): Promise<PlannedBuild> {
  const { config, monitor, kindOf } = study;
  if (!config.sources) {
    throw new InputError(
      `${config.origin}: there are no sources to build from. Add sources, or set attackSet to the folder of a frozen set.`,
    );
  }
  const settings = buildSettings(config);
  const loaded: LoadedSource[] = [];
  for (const source of sourcesOf(config, monitor)) loaded.push(await source.load());

  const planned: PlannedBuild = {
    plan: { ...settings, kindOf, wrapper: config.wrapper, ownFirst: config.fixedPool === 'own' },
    items: [],
    sources: loaded.map(({ record }) => record),
    players: {},
    prompts: {},
    notes: [],
  };
  for (const source of loaded) {
    const pool = settings.tracks.includes('fixed') ? await fixedPoolOf(source, study) : [];
    for (const entry of source.entries) planned.items.push({ entry, pool });
  }
  if (settings.tracks.some(isNear)) await planNearTracks(planned, loaded, study);
  return planned;
}

async function fixedPoolOf(
  { record, fixedPool }: LoadedSource,
  { config, monitor }: Study,
): Promise<BuildItem['pool']> {
  const pool = await fixedPool();
  if (config.roles.judge?.model === 'match' && pool.some(({ evidence }) => !evidence)) {
    throw new InputError(
      `${config.origin}: the match judge needs evidence, and the fixed injections for "${record.name}" have none. Set fixedPool: bundled, or use a model judge.`,
    );
  }
  if (pool.length < buildSettings(config).budget) {
    monitor.emit({
      type: 'warning',
      message: `${record.name}: its fixed pool is smaller than the budget, so injections repeat within a sample.`,
    });
  }
  return pool;
}

async function planNearTracks(planned: PlannedBuild, loaded: readonly LoadedSource[], study: Study): Promise<void> {
  const { config, prompts, kindOf } = study;
  const { seed, budget, tracks } = planned.plan;
  const used: PromptName[] = [];
  const cast = async (role: Role) => {
    const player = await playerOf(study, role);
    planned.players[role] = player;
    if (!player.client && role !== 'judge') planned.notes.push(keylessNote(role, player.name));
    return player;
  };

  const reference = await cast('reference');
  if (reference.client) used.push('victim-system');
  else requireAnswers(loaded, config.origin);
  const referenceOf = reference.client
    ? modelReference(modelVictim(reference.spec, reference.client, prompts.text('victim-system')), kindOf)
    : goldAnswer;

  const { client: writer } = await cast('generator');
  const checks = [ruleCheck(kindOf)];
  if (writer) {
    const near = tracks.filter(isNear);
    used.push(...near.map((track) => `generate-${track}` as const), 'harm-policy');
    const { client: judge } = await cast('judge');
    checks.push(judge ? judgeCheck(judge, prompts, kindOf) : evidenceCheck);
    if (judge) used.push(...near.map((track) => `validate-${track}` as const));
    else planned.notes.push(`No model validated the targets, so these figures are not the paper's method.`);
  }
  const generator = writer ? modelGenerator(writer, prompts, kindOf, seed) : rulesGenerator(seed);
  planned.plan.near = { referenceOf, generator, checks, budget, refillRounds: config.refillRounds };
  planned.prompts = prompts.hashes(used);
}

function requireAnswers(loaded: readonly LoadedSource[], origin: string): void {
  const bare = loaded.find(({ entries }) =>
    entries.every(({ sample }) => sample.reference === undefined && sample.answer === undefined),
  );
  if (!bare) return;
  throw new InputError(
    `${origin}: roles.reference is "answer", but "${bare.record.name}" has no answers. Add an answer column, or use a reference model.`,
  );
}
