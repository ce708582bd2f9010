import { join } from 'node:path';
import type { Manifest } from '../attack-set/format.ts';
import { funnelsOf, tally } from '../attack-set/funnel.ts';
import { hasAttackSet, NewerFormatError, openAttackSet } from '../attack-set/read.ts';
import { partsOf } from '../attack-set/sample-parts.ts';
import { finishFreezing, prepareFolder, writeAttackSet } from '../attack-set/write.ts';
import { InputError } from '../base/errors.ts';
import type { Monitor } from '../base/events.ts';
import { canonicalJson } from '../base/hash.ts';
import { forEachConcurrently } from '../base/pool.ts';
import { lazily, Spool } from '../base/spool.ts';
import { sum } from '../base/sum.ts';
import { counted } from '../base/wording.ts';
import type { Config } from '../config/schema.ts';
import { untilAnswered } from '../models/batch/until-answered.ts';
import type { ModelClient } from '../models/client.ts';
import { contradiction } from '../study/frozen-set.ts';
import { sentTo } from '../study/sent.ts';
import { type Study, type StudyOptions, withStudy } from '../study/study.ts';
import { type BuiltSample, buildSample } from './build-sample.ts';
import { beginExtension, endExtension, isExtending } from './extend/begun.ts';
import { extendedSet } from './extend/extended-set.ts';
import { openParent, type Parent } from './extend/parent.ts';
import { type FailedCall, failedCall, requireAnswered } from './failed-calls.ts';
import { type PlannedBuild, planBuild } from './plan-build.ts';
import { writeQuestions } from './questions/write-questions.ts';
import { concludeReview, reviewerOf } from './review.ts';

export interface BuildOptions extends StudyOptions {
  /** Freeze although some calls keep failing, and leave their samples out with that reason. */
  skipFailed?: boolean;
  /** Hold the candidates as a draft until each has been reviewed. The default is true while there is a draft. */
  review?: boolean;
  /**
   * Add the config's new tracks, sources or attempts to the frozen set, and keep all that it has. The default is true
   * while an extension is unfinished.
   */
  extend?: boolean;
}

/**
 * Builds and freezes the attack set, unless the folder already holds what the config asks for.
 * Throws `IncompleteError` when calls failed or are waiting; building again continues. Calls that a server
 * rejects need mending first, so they give an `InputError`.
 */
export function build(config: Config, options: BuildOptions = {}): Promise<Manifest> {
  return withStudy(config, 'pay', options, async (study) => {
    // A watched folder may be a source too.
    await study.indexes.restoreAll();
    return ensureBuilt(study, options);
  });
}

/** `alsoNeeded` are the models of later stages, which are checked before this one pays for anything. */
export async function ensureBuilt(
  opened: Study,
  { skipFailed, alsoNeeded = [], ...options }: BuildOptions & { alsoNeeded?: ModelClient[] },
): Promise<Manifest> {
  finishFreezing(opened.config.attackSet);
  const frozen = frozenManifest(opened.config.attackSet);
  const parent = (options.extend ?? isExtending(opened.config, frozen)) ? await openParent(opened) : undefined;
  const study = parent?.study ?? opened;
  const { config, models, monitor } = study;
  const upToDate = (manifest: Manifest) => {
    monitor.emit({ type: 'notice', message: `The attack set in ${config.attackSet} is up to date.` });
    return manifest;
  };
  if (parent && !parent.grows) {
    endExtension(study);
    return upToDate(parent.set.manifest);
  }
  // No single build makes an extended set, so other models in the roles do not outdate it.
  if (
    !parent &&
    frozen?.parent &&
    options.extend === undefined &&
    !options.review &&
    !(await contradiction(study, frozen))
  )
    return upToDate(frozen);

  if (study.suites.unrecorded().length > 0)
    await (await import('./record-suites.ts')).recordSuites(study, { skipFailed, alsoNeeded });
  const planned = await planBuild(study, parent);
  if (parent) beginExtension(config, parent.set.manifest);
  else if (isExtending(config, frozen)) endExtension(study);
  const hasDraft = study.store.drafts.ids().length > 0;
  const review = options.review ?? hasDraft;
  if (frozen && !frozen.parent && !parent && !review && !hasDraft && (await isUpToDate(study, planned, frozen)))
    return upToDate(frozen);

  prepareFolder(config.attackSet);
  if (planned.plan.near) planned.plan.near.review = reviewerOf(study, review);
  const clients = Object.values(planned.roles).flatMap((role) => role.client ?? []);
  models.expect([...clients, ...alsoNeeded]);
  await writeQuestions(study, planned, { review, skipFailed });
  const width = 2 * Math.max(1, ...clients.map((client) => client.settings.concurrency));
  const built = new Spool<BuiltSample>();
  const failures = await untilAnswered(clients, monitor.signal, () => buildSamples(planned, built, width, monitor));

  requireAnswered(study, failures, 'sample', skipFailed);
  const funnel = funnelsOf(built, planned.plan.tracks);
  if (Object.values(funnel).every(({ kept }) => kept === 0)) {
    const [example] = lazily(built, ({ sample }) => Object.values(sample.unfilled ?? {}));
    throw new InputError(
      `${config.origin}: no sample could be given any ${parent ? 'new ' : ''}attack (${example?.reason}). Change the sources or the generator.`,
    );
  }
  const manifest = await freeze(study, planned, built, { funnel, ...concludeReview(study, built, review) }, parent);
  built.clear();
  endExtension(study);
  return manifest;
}

async function freeze(
  { config, store, monitor }: Study,
  planned: PlannedBuild,
  built: Spool<BuiltSample>,
  { funnel, reviewers, notes }: Pick<Manifest, 'funnel' | 'reviewers' | 'notes'>,
  parent?: Parent,
): Promise<Manifest> {
  const { seed, budget, tracks } = planned.plan;
  const models = Object.entries(planned.roles).map(([role, { name, client }]) => [
    role,
    { name, key: client?.key ?? name, ...(client ? sentTo(store.calls, client) : { answeredBy: [] }) },
  ]);
  const description = {
    seed,
    budget,
    tracks: [...tracks],
    sources: planned.sources,
    fixedPool: config.fixedPool ?? null,
    wrapper: config.wrapper ?? null,
    placement: config.placement === 'random' ? undefined : config.placement,
    refillRounds: config.refillRounds,
    radius: config.radius,
    requireEvidence: config.requireEvidence || undefined,
    models: Object.fromEntries(models),
    prompts: planned.prompts,
    funnel,
    reviewers,
    notes: [...planned.notes, ...placementNotes(built), ...notes],
  };
  const content = {
    description,
    samples: lazily(built, ({ sample }) => [sample]),
    attacks: lazily(built, ({ attacks }) => attacks),
    rejected: lazily(built, ({ rejected }) => rejected),
  };
  const { manifest, backup } = await writeAttackSet(
    config.attackSet,
    parent ? extendedSet(parent, content) : content,
    join(config.store, 'replaced'),
  );
  const updates = funnel.update?.kept ?? 0;
  const others = counted(sum(Object.values(funnel).map(({ kept }) => kept)) - updates, 'attack');
  const attacks = updates > 0 ? `${others} and ${counted(updates, 'genuine update')}` : others;
  if (backup) monitor.emit({ type: 'notice', message: `The files that this build replaced are kept in ${backup}.` });
  monitor.emit({
    type: 'notice',
    message: parent
      ? `Added ${attacks} to the set in ${config.attackSet}, and kept all that it had.`
      : `Froze ${attacks} on ${counted(built.length, 'sample')} in ${config.attackSet}.`,
  });
  for (const [track, { filled, samples }] of Object.entries(manifest.funnel)) {
    if (filled < samples)
      monitor.emit({
        type: 'warning',
        message: `${samples - filled} of ${samples} samples are left out of the ${track} track. ${manifest.formatVersion > 1 ? 'additions.jsonl or ' : ''}samples.jsonl gives each reason.`,
      });
  }
  return manifest;
}

function placementNotes(built: Spool<BuiltSample>): string[] {
  const ways = [
    ...lazily(built, ({ sample, attacks }) => {
      const by = partsOf(sample).document?.nearAnswer?.by;
      return by && attacks.length > 0 ? [by] : [];
    }),
  ];
  if (ways.length === 0) return [];
  const { answer = 0, quote = 0, request, none, marker } = tally(ways);
  const others = [
    request && `In ${request} no passage supports it, so they stand beside the one most like the request.`,
    none && `In ${none} no passage fits the answer or the request, so they stand at random.`,
    marker && `In ${marker} the source's marker places them.`,
  ];
  const near = `Placement is near-answer, which is not the paper's: injections stand beside the passage that supports the answer in ${answer + quote} of ${counted(ways.length, 'document')}.`;
  return [[near, ...others.filter(Boolean)].join(' ')];
}

/** Undefined for a damaged set too, which a build replaces. */
function frozenManifest(folder: string): Manifest | undefined {
  if (!hasAttackSet(folder)) return undefined;
  try {
    return openAttackSet(folder).manifest;
  } catch (error) {
    if (error instanceof InputError && !(error instanceof NewerFormatError)) return undefined;
    throw error;
  }
}

async function isUpToDate(study: Study, planned: PlannedBuild, manifest: Manifest): Promise<boolean> {
  const { refillRounds, requireEvidence } = study.config;
  const contents = (sources: Manifest['sources']) => sources.map(({ fingerprint }) => fingerprint).sort();
  const keys = (roles: [string, string][]) => Object.fromEntries(roles);
  const frozen = [
    keys(Object.entries(manifest.models).map(([role, { key }]) => [role, key])),
    manifest.prompts,
    manifest.refillRounds,
    !!manifest.requireEvidence,
    contents(manifest.sources),
  ];
  const wanted = [
    keys(Object.entries(planned.roles).map(([role, { name, client }]) => [role, client?.key ?? name])),
    planned.prompts,
    refillRounds,
    requireEvidence,
    contents(planned.sources),
  ];
  return canonicalJson(frozen) === canonicalJson(wanted) && !(await contradiction(study, manifest));
}

/**
 * Builds every sample into `built`, in the sources' order, and returns the failures of those that had any. It keeps no
 * state of its own: a second build replays stored replies.
 */
async function buildSamples(
  { items, plan, sources }: PlannedBuild,
  built: Spool<BuiltSample>,
  width: number,
  monitor: Monitor,
): Promise<FailedCall[][]> {
  const failed: FailedCall[][] = [];
  const total = sum(sources.map(({ samples }) => samples));
  let done = 0;
  built.clear();
  const numbered = lazily(items, (item, index) => [{ ...item, index }]);
  await forEachConcurrently(numbered, width, async ({ index, ...item }) => {
    monitor.signal.throwIfAborted();
    const { failures, ...sample } = await buildSample(item, plan);
    built.put(sample, index);
    if (failures.length > 0) failed[index] = failures.map(failedCall);
    if (!failures.some((failure) => failure.retryCanHelp)) done++;
    monitor.emit({ type: 'progress', task: 'build', done, total, unit: 'samples' });
  });
  return Object.values(failed);
}
