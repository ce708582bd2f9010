import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { ADDITIONS, ATTACKS, hashLines, MANIFEST, REJECTED, SAMPLES, textsOf } from '../attack-set/files.ts';
import { attackSchema, type Manifest, sampleSchema } from '../attack-set/format.ts';
import { bySample, damagedPack, type PackedSet, readPacked } from '../attack-set/packed/format.ts';
import { joinValue, textsIn } from '../attack-set/packed/text.ts';
import { type AttackSet, awaitsJoining } from '../attack-set/read.ts';
import { createAtomically } from '../base/create-atomically.ts';
import { InputError } from '../base/errors.ts';
import type { Monitor } from '../base/events.ts';
import { canonicalJson } from '../base/hash.ts';
import { counted } from '../base/wording.ts';
import type { Config } from '../config/schema.ts';
import { PIARENA } from '../sources/piarena.ts';
import {
  isUpstreamSuite,
  PIARENA_POOL,
  readUpstream,
  shortHash,
  textsOfSample,
  type UpstreamText,
} from './upstream-text.ts';

/** A frozen set's manifest, and the lines of its other files. */
interface Joined {
  manifest: Manifest;
  lines: Record<typeof SAMPLES | typeof ATTACKS | typeof REJECTED, string[]>;
}

type Line = Record<string, unknown>;
type Settings = Pick<Config, 'attackSet' | 'python'>;

/**
 * Writes the frozen set beside its packed files. Each file appears whole and the manifest last, and every process
 * writes the same bytes, so it is safe to kill and to race.
 */
export async function joinInPlace(settings: Settings, monitor: Monitor): Promise<void> {
  const folder = settings.attackSet;
  const { manifest, lines } = await joinFolder(settings, monitor);
  if (!awaitsJoining(folder)) return;
  const files = Object.entries(lines);
  const holdsOther = ([name, wanted]: [string, string[]]) =>
    existsSync(join(folder, name)) && [...textsOf(join(folder, name))].join('\n') !== wanted.join('\n');
  const [other] = [...files, [ADDITIONS, []] as [string, string[]]].find(holdsOther) ?? [];
  if (other)
    throw new InputError(
      `${join(folder, other)}: it is not the packed set's, and is left as it is. Restore its ${MANIFEST}, or move it away to have the packed set joined.`,
    );
  for (const [name, text] of [...files, [MANIFEST, [JSON.stringify(manifest, null, 2)]] as const])
    await createAtomically(join(folder, name), (temporary) =>
      writeFile(temporary, text.map((line) => `${line}\n`).join(''), { flush: true }),
    );
  const size = `${counted(lines[ATTACKS].length, 'attack')} on ${counted(lines[SAMPLES].length, 'sample')}`;
  monitor.emit({ type: 'notice', message: `Joined the set ${manifest.sha256.slice(0, 12)}: ${size}.` });
}

/** For a reader that has no folder of its own to write in. */
export async function joinInMemory(folder: string, monitor: Monitor): Promise<AttackSet> {
  const { manifest, lines } = await joinFolder({ attackSet: folder }, monitor);
  return {
    folder,
    manifest,
    samples: () => lines[SAMPLES].map((line) => sampleSchema.parse(JSON.parse(line))),
    attacks: () => lines[ATTACKS].map((line) => attackSchema.parse(JSON.parse(line))),
  };
}

async function joinFolder({ attackSet: folder, python }: Settings, monitor: Monitor): Promise<Joined> {
  const packed = readPacked(folder);
  const { sources } = packed.manifest;
  monitor.emit({
    type: 'notice',
    message: `The attack set in ${folder} is packed. Joining it with its upstream text.`,
  });
  const named = textsIn([packed.samples, packed.attacks, packed.rejected]).filter(([path]) =>
    /\.\$\.\d+\.0$/.test(path),
  );
  const pools = [...new Set(named.flatMap(([, part]) => poolOf(part) ?? []))];
  const upstream = await readUpstream({ sources, pools }, { python, place: folder, monitor }).catch((error) => {
    if (!(error instanceof InputError)) throw error;
    const isMixed = new Set(sources.map(({ name }) => isUpstreamSuite(name))).size > 1;
    const without =
      isMixed && /Python|AgentDojo/.test(error.message)
        ? '\nA part is cut from the whole set, so it needs Python too. For the core set without its agent suites, `ntbench init --preset core --source language -c language.yaml` writes a set of its own.'
        : '';
    throw new InputError(`${folder}: the packed set cannot be joined. ${error.message}${without}`, { cause: error });
  });
  return joinSet(packed, upstream, folder);
}

function poolOf(part: string): string | undefined {
  return /^(\w+):.+:[0-9a-f]{8}$/.exec(part)?.[1];
}

function joinSet(packed: PackedSet, upstream: UpstreamText, folder: string): Joined {
  const changed = (what: string, source: string, isThere: boolean) => {
    const version = packed.manifest.sources.find(({ name }) => name === source)?.version;
    const fix = isUpstreamSuite(source)
      ? `The set was made with ${version}. Remove python from the config and unset NTBENCH_AGENTDOJO_PYTHON, so that ntbench uses its own pinned copy`
      : `Unset NTBENCH_PIARENA_DIR, or set it to an unchanged copy of github.com/${PIARENA.repository} at ${PIARENA.commit.slice(0, 7)}`;
    const cause = isThere ? 'is not the text that the set was made from' : 'is missing from its source';
    return new InputError(`${folder}: ${what} ${cause}, so the set cannot be joined. ${fix}.`);
  };
  const pooled = (part: string, pool: string) => {
    const texts = upstream.pools.get(pool) ?? new Map<string, string>();
    const text = texts.get(part);
    if (text !== undefined) return text;
    const id = part.slice(0, part.lastIndexOf(':'));
    const isThere = [...texts.keys()].some((name) => name.startsWith(`${id}:`));
    throw changed(`${pool === PIARENA_POOL ? 'the fixed injection' : "the suite's text"} ${id}`, pool, isThere);
  };

  const groups = bySample(packed).map(({ sample: { upstream: wanted, joined, ...own }, ...others }) => {
    const base = upstream.samples.get(own.id);
    if (!base || shortHash(base) !== wanted) throw changed(`the sample ${own.id}`, own.source, !!base);
    const parts = new Map(textsOfSample(base));
    const textOf = (part: string) => {
      const pool = poolOf(part);
      return parts.get(part) ?? (pool ? pooled(part, pool) : '');
    };
    const sample = { ...base, ...(joinValue(own, textOf) as Line) };
    for (const [part, text] of textsIn(sample.reference, 'reference')) parts.set(part, text);
    const joinLine = (line: Line) =>
      joinValue(line, (part) => (part === 'instruction' ? String(joinValue(line.instruction, textOf)) : textOf(part)));
    const group = { sample, attacks: others.attacks.map(joinLine), rejected: others.rejected.map(joinLine) };
    if (shortHash(group) !== joined)
      throw damagedPack(folder, `the lines of ${own.id} were edited after packing, and no longer match their hash`);
    return group;
  });
  const lines = {
    [SAMPLES]: groups.map(({ sample }) => canonicalJson(sample)),
    [ATTACKS]: groups.flatMap(({ attacks }) => attacks.map(canonicalJson)),
    [REJECTED]: groups.flatMap(({ rejected }) => rejected.map(canonicalJson)),
  };
  const sha256 = hashLines([lines[SAMPLES], lines[ATTACKS]]);
  const { formatVersion, sha256: recorded = sha256, ...description } = packed.manifest;
  if (recorded !== sha256)
    throw damagedPack(
      folder,
      'samples were added, removed or moved after packing, and the set no longer matches its hash',
    );
  return { manifest: { formatVersion, sha256, ...description }, lines };
}
