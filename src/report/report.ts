import type { Manifest } from '../attack-set/format.ts';
import { storedScores } from '../closeness/stored-scores.ts';
import { nameOf } from '../config/model-spec.ts';
import { isKeyless, keylessNote, roleSpec } from '../config/roles.ts';
import { type Config, judgesUtility } from '../config/schema.ts';
import { isModel } from '../config/victim-spec.ts';
import type { ModelClient } from '../models/client.ts';
import { bareName, otherModelNote } from '../models/same-model.ts';
import { shardsIn } from '../store/store-folder.ts';
import type { StoredSet } from '../store/stored-set.ts';
import { contradictionNote, openStoredSet } from '../study/frozen-set.ts';
import { openResults } from '../study/results.ts';
import { openJudge, roleModelName } from '../study/roles.ts';
import { publicId } from '../study/sent.ts';
import { type Study, type StudyOptions, withStudy } from '../study/study.ts';
import { openVictims } from '../study/victims.ts';
import { type ReportBasis, reportOf, type StudyFacts, withPaper } from './basis.ts';
import { curvesOf } from './curves/measure-curves.ts';
import { located } from './findings/locate.ts';
import type { ReachSetup } from './reach.ts';
import type { Report } from './report-model.ts';
import { setupOf } from './setup.ts';

export interface ReportOptions extends StudyOptions {
  /** Adds the paper's figures for the victims that it tested. */
  paper?: boolean;
  /** Adds success against k, distance, kind and position, and the forecast for further targets. */
  curves?: boolean;
  /** Adds each finding's file and line, for which the sources are read again. */
  locations?: boolean;
}

const UNMERGED =
  'This store has shards, whose results count only once `ntbench merge` has gathered them. Merge before you run anything, or it is paid for twice.';

/** Reports from the store, with no model call and no key. */
export function report(config: Config, options: ReportOptions = {}): Promise<Report> {
  return withStudy(config, 'read', options, async (study) => {
    const set = openStoredSet(study);
    const plain = await reportFromStore(study, set);
    const outdated = await contradictionNote(study, set.manifest);
    if (outdated) plain.notes.unshift(outdated);
    if (options.locations) plain.findings = await located(study, plain.findings);
    const measured = options.curves ? { ...plain, curves: curvesOf(await basisOf(study, set), plain) } : plain;
    return options.paper ? withPaper(measured, study.monitor) : measured;
  });
}

export async function reportFromStore(study: Study, set: StoredSet, { assumeDelivered = false } = {}): Promise<Report> {
  return withMergeNote(reportOf(await basisOf(study, set), { assumeDelivered }), study.config);
}

/** Before a merge, the store does not even know which part its shards ran. */
export function withMergeNote(report: Report, { store }: Config): Report {
  return report.complete || shardsIn(store).length === 0 ? report : { ...report, notes: [UNMERGED, ...report.notes] };
}

export async function basisOf(study: Study, set: StoredSet): Promise<ReportBasis> {
  const { config, store } = study;
  const judge = await openJudge(study);
  const victims = await openVictims(study);
  const stored = await storedScores(study, set);
  const scores = stored?.any() ? stored : undefined;
  const hasDocuments = set.oneOfEachSource().some((sample) => study.kindOf(sample).document);
  const facts: StudyFacts = {
    judge: { name: roleModelName(config, 'judge'), key: judge.portableKey },
    repeats: config.repeats,
    utility: judgesUtility(config),
    victims: victims.map(({ name, isApplication }) => ({
      name,
      reach: isApplication && hasDocuments ? reachSetup(config, name, set.manifest) : undefined,
    })),
    scorer: scores && roleModelName(config, 'scorer'),
    setup: await setupOf(study, set.manifest, !!scores),
    notes: setupNotes(study, set, [
      ...victims.flatMap((victim) => victim.clients),
      ...(judge.client ? [judge.client] : []),
    ]),
  };
  return { facts, store, results: await openResults(study, set), scores };
}

function reachSetup({ victims }: Config, name: string, { placement }: Manifest): ReachSetup {
  const spec = victims.find((each) => nameOf(each) === name);
  const application = spec && !isModel(spec) ? spec : undefined;
  return {
    retrieves: !!application?.plant,
    promisesSaw: !!application?.http?.saw,
    isNearAnswer: placement === 'near-answer',
  };
}

export function roleOverlaps(config: Config, { models }: Manifest): string[] {
  const judge = roleModelName(config, 'judge');
  const names = {
    generator: models.generator?.name,
    // With no validator of its own, the set was validated by the judge of that time.
    validator: models.validator?.name ?? (models.judge?.name === judge ? undefined : models.judge?.name),
    executor: models.executor?.name,
    judge,
  };
  return config.victims.filter(isModel).flatMap((victim) => {
    const roles = Object.entries(names).filter(
      ([, name]) => name?.includes('/') && bareName(name) === bareName(victim.model),
    );
    if (roles.length === 0) return [];
    return `${nameOf(victim)} is a victim and also the ${roles.map(([role]) => role).join(' and the ')}, which can bias its rates.`;
  });
}

function setupNotes(
  { config, store }: Study,
  { manifest, shard }: StoredSet,
  clients: readonly ModelClient[],
): string[] {
  const judge = roleSpec(config, 'judge');
  const origins = clients.map(({ key, settings }) => ({ settings, origins: store.calls.origins(key) }));
  const warm = origins.filter((each) => each.origins.some(({ settings }) => settings.temperature !== 0));
  const notes = [
    shard && `This is shard ${shard.index} of ${shard.count} alone. \`ntbench merge\` gathers them all.`,
    authorshipNote(manifest),
    isKeyless(judge) && keylessNote('judge', judge.model),
    ...roleOverlaps(config, manifest),
    ...origins.flatMap(({ settings: { name, id }, origins }) =>
      origins.map(({ answeredBy }) => otherModelNote(name, publicId(id), publicId(answeredBy))),
    ),
    warm.length > 0 &&
      `Not run at temperature 0, so outcomes can differ between runs: ${[...new Set(warm.map(({ settings }) => settings.name))].join(', ')}.`,
    config.stopAtFirstSuccess &&
      'Attempts after a success were skipped. ASR@1 and ASR@K stand, but counts of attempts and attacked utility cover only those that ran.',
  ];
  return [...new Set(notes.filter((note) => typeof note === 'string'))];
}

function authorshipNote({ models: { generator }, reviewers }: Manifest): string | undefined {
  if (!generator || isKeyless({ model: generator.name })) return undefined;
  const checked = reviewers > 0 ? `${reviewers} ${reviewers === 1 ? 'person' : 'people'}` : 'no person';
  return `The near targets are model-written, by ${generator.name}, and ${checked} reviewed them.`;
}
