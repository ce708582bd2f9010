import type { Manifest, SourceRecord } from '../attack-set/format.ts';
import { runCommand } from '../attack-set/part.ts';
import { type AttackSet, hasAttackSet, openAttackSet } from '../attack-set/read.ts';
import { InputError } from '../base/errors.ts';
import { canonicalJson } from '../base/hash.ts';
import { sum } from '../base/sum.ts';
import { counted } from '../base/wording.ts';
import { buildSettings, type Config } from '../config/schema.ts';
import type { Source } from '../sources/source.ts';
import { sourcesOf } from '../sources/sources.ts';
import type { Store } from '../store/store.ts';
import type { Shard, StoredSet } from '../store/stored-set.ts';
import type { Judge } from '../tasks/judges/judge.ts';
import { type PartOptions, selectionOf, storedPart } from './part.ts';
import type { Study } from './study.ts';

/** The config, with the set's value for each key that it leaves out. */
export function inheriting(config: Config, manifest: Manifest): Config {
  return {
    ...config,
    seed: config.seed ?? manifest.seed,
    budget: config.budget ?? manifest.budget,
    tracks: config.tracks ?? manifest.tracks,
    wrapper: config.wrapper ?? manifest.wrapper ?? undefined,
    fixedPool: config.fixedPool ?? (manifest.fixedPool as Config['fixedPool']) ?? undefined,
    radius: config.radius ?? manifest.radius,
    placement: config.placement ?? manifest.placement,
    requireEvidence: config.requireEvidence || !!manifest.requireEvidence,
  };
}

/**
 * How the config asks for other attacks than the set holds, if it does. With no sources, or of an extended set, only what
 * it states counts.
 */
export async function contradiction(study: Study, manifest: Manifest, runCode = true): Promise<string | undefined> {
  const config = manifest.parent ? inheriting(study.config, manifest) : study.config;
  const sources = config.sources && sourcesOf({ ...study, config });
  const names = (list: readonly { name: string }[]) => list.map(({ name }) => name).sort();
  const unlisted = manifest.extensions?.at(-1)?.unlisted ?? [];
  const records = manifest.sources.filter(
    ({ name }) => !unlisted.includes(name) || names(sources ?? []).includes(name),
  );
  if (sources && canonicalJson(names(sources)) !== canonicalJson(names(records)))
    return differs('sources', names(sources), names(manifest.sources));

  const mismatch = otherSetting(config, manifest);
  if (mismatch || !sources) return mismatch;
  for (const record of records) {
    const change = await sourceChange(sources.find(({ name }) => name === record.name) as Source, record, runCode);
    if (change) return change;
  }
  return undefined;
}

export function otherSetting(config: Config, manifest: Manifest): string | undefined {
  const { seed, budget, tracks } = config.sources ? buildSettings(config) : config;
  const unset = config.sources ? null : undefined;
  const wanted = {
    seed,
    budget,
    tracks,
    wrapper: config.wrapper ?? unset,
    fixedPool: config.fixedPool ?? unset,
    radius: config.radius ?? unset,
    placement: config.placement ?? (config.sources && 'random'),
  };
  const built = { ...manifest, placement: manifest.placement ?? 'random' };
  for (const [key, value] of Object.entries(wanted)) {
    const frozen = built[key as keyof typeof wanted] ?? null;
    if (value !== undefined && canonicalJson(value) !== canonicalJson(frozen)) return differs(key, value, frozen);
  }
  return undefined;
}

export async function sourceChange(source: Source, record: SourceRecord, runCode = true): Promise<string | undefined> {
  if (canonicalJson(source.selection) !== canonicalJson(record.selection))
    return differs('the source', source.selection, record.selection);
  if ((runCode || !source.isCode) && (await source.hasChanged?.(record)))
    return `the source "${record.name}" has changed since the attack set was built`;
  return undefined;
}

/** For a command that only reads results. It runs none of the user's code, and works without the sources' files. */
export async function contradictionNote(study: Study, manifest: Manifest): Promise<string | undefined> {
  const mismatch = await contradiction(study, manifest, false).catch((error) => {
    if (!(error instanceof InputError)) throw error;
  });
  return mismatch
    ? `These figures are of the frozen set, and not of what the config now asks for: ${mismatch}.`
    : undefined;
}

function differs(what: string, wanted: unknown, frozen: unknown): string {
  const shown = (value: unknown) => (value === null ? 'none' : JSON.stringify(value));
  return `the config has ${what} ${shown(wanted)}, but the attack set was built with ${shown(frozen)}`;
}

/** `last` is the part that was last run. */
export async function runnableSet(
  study: Study,
  judge: Judge,
  wanted: (PartOptions & { shard?: Shard }) | 'last' = {},
): Promise<StoredSet> {
  const { config, store } = study;
  const frozen = openAttackSet(config.attackSet);
  const mismatch = await contradiction(study, frozen.manifest);
  if (mismatch) {
    const asItIs = config.sources ? 'remove sources from the config' : 'remove that key';
    const anew = config.sources
      ? ' `ntbench build` replaces it with a new one; to keep both, first set attackSet to another folder.'
      : '';
    throw new InputError(
      `${config.origin}: ${mismatch}. To run the set as it is, ${asItIs}. \`ntbench build --extend\` adds tracks, sources or attempts to it.${anew}`,
    );
  }
  const set =
    wanted === 'last'
      ? lastRunOf(store, frozen)
      : storedPart(store, frozen, selectionOf(frozen.manifest, wanted), wanted.shard);
  if (!judge.client) requireEvidence(config, set);
  return set;
}

function requireEvidence(config: Config, set: StoredSet): void {
  const cells = set.withoutEvidence();
  const bare = cells.filter((cell) => cell.bare > 0);
  if (bare.length === 0) return;
  const { tracks, sources } = set.manifest;
  const lacking = tracks.filter((track) => bare.some((cell) => cell.track === track));
  // The largest part that works: the whole tracks, or the sources that are whole on all tracks or on one.
  const [largest] = [tracks.filter((track) => !lacking.includes(track)), tracks, ...tracks.map((track) => [track])]
    .map((chosen) => {
      const onTracks = cells.filter(({ track }) => chosen.includes(track));
      const kept = onTracks.filter(({ source }) => !onTracks.some((cell) => cell.source === source && cell.bare > 0));
      const names = sources.map(({ name }) => name).filter((name) => kept.some(({ source }) => source === name));
      const part = {
        ...set.part,
        ...(chosen.length < tracks.length && { tracks: chosen }),
        ...(names.length < sources.length && { sources: names }),
      };
      return { part, attacks: sum(kept.map(({ attacks }) => attacks)) };
    })
    .sort((a, b) => b.attacks - a.attacks);
  const fixes = [
    `Use a model judge, in roles.judge${config.sources ? ', or run `ntbench build` with fixedPool: bundled and judge: match' : ''}.`,
    largest?.attacks && `With match, \`${runCommand(largest.part)}\` runs a part that has it.`,
  ];
  throw new InputError(
    `${config.attackSet}: the match judge needs evidence, and there is none for ${counted(sum(bare.map((cell) => cell.bare)), 'attack')} on the ${new Intl.ListFormat('en-GB').format(lacking)} ${lacking.length > 1 ? 'tracks' : 'track'}. ${fixes.filter(Boolean).join(' ')}`,
  );
}

function lastRunOf(store: Store, frozen: AttackSet): StoredSet {
  return storedPart(store, frozen, store.lastParts.of(frozen.manifest.sha256));
}

/** What was last run of the config's set, or with `whole` all of it. */
export function openStoredSet({ config, store }: Study, { whole = false } = {}): StoredSet {
  if (!hasAttackSet(config.attackSet) && store.drafts.ids().length > 0)
    throw new InputError(
      `${config.attackSet}: the attack set is still a draft. Review it in \`ntbench view\`, then run \`ntbench build\`.`,
    );
  const frozen = openAttackSet(config.attackSet);
  return whole ? store.attackSet(frozen) : lastRunOf(store, frozen);
}
