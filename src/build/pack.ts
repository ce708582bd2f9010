import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ATTACKS, MANIFEST, REJECTED, SAMPLES } from '../attack-set/files.ts';
import type { Attack, Manifest, Rejected, Sample } from '../attack-set/format.ts';
import { bySample, type PackedSet, writePacked } from '../attack-set/packed/format.ts';
import { type Piece, packValue, piecesOf, Quotable, textsIn } from '../attack-set/packed/text.ts';
import { openAttackSet } from '../attack-set/read.ts';
import { InputError } from '../base/errors.ts';
import { canonicalJson } from '../base/hash.ts';
import { readJson, readJsonLines } from '../base/json.ts';
import { joinInPlace } from '../study/join.ts';
import { monitorOf, type StudyOptions } from '../study/study.ts';
import {
  isUpstreamSuite,
  PIARENA_POOL,
  readUpstream,
  shortHash,
  textsOfSample,
  type UpstreamText,
} from '../study/upstream-text.ts';

interface FrozenLines {
  manifest: Manifest;
  samples: Sample[];
  attacks: Attack[];
  rejected: Rejected[];
}

/** What a build may add to a sample. All else is its source's. */
const BUILT = ['reference', 'unfilled', 'nearAnswer'];
/** These say what a line is. They go first, and as they are. */
const NAMES = ['sample', 'track', 'attempt', 'round', 'check', 'goal', 'kind', 'action'];

/** Packs the frozen set in `from` into `to`, but only if joining it again gives the same files, byte for byte. */
export async function packAttackSet(from: string, to: string, options: StudyOptions = {}): Promise<PackedSet> {
  const { monitor } = monitorOf(options);
  const { formatVersion, sources } = openAttackSet(from).manifest;
  if (formatVersion > 1)
    throw new InputError(`${from}: a set with additions cannot be packed. Build it anew, in one go.`);
  // As they are written: the schemas would drop what they do not know.
  const lines = <T>(name: string) => Array.from(readJsonLines(join(from, name)), ({ value }) => value as T);
  const frozen: FrozenLines = {
    manifest: readJson(join(from, MANIFEST)) as Manifest,
    samples: lines(SAMPLES),
    attacks: lines(ATTACKS),
    rejected: lines(REJECTED),
  };
  const pools = [PIARENA_POOL, ...sources.map(({ name }) => name).filter(isUpstreamSuite)];
  const packed = packSet(frozen, await readUpstream({ sources, pools }, { place: from, monitor }), from);

  const trial = mkdtempSync(join(tmpdir(), 'ntbench-pack-'));
  try {
    writePacked(trial, packed);
    await joinInPlace({ attackSet: trial }, { ...monitor, emit() {} });
    const differs = (name: string) => !readFileSync(join(trial, name)).equals(readFileSync(join(from, name)));
    const other = [SAMPLES, ATTACKS, REJECTED, MANIFEST].find(differs);
    if (other)
      throw new InputError(
        `${join(from, other)}: joining gives other bytes, so nothing was written. Pack the files as \`ntbench build\` wrote them.`,
      );
  } finally {
    rmSync(trial, { recursive: true });
  }
  writePacked(to, packed);
  return packed;
}

function packSet(frozen: FrozenLines, upstream: UpstreamText, folder: string): PackedSet {
  const pools = new Map([...upstream.pools].map(([name, texts]) => [name, new Quotable(texts)]));
  const groups = bySample(frozen).map(({ sample, attacks, rejected }) => {
    const { id, source } = sample;
    const base = upstream.samples.get(id);
    const added = Object.entries(sample).filter(([key]) => BUILT.includes(key) && !isUpstreams(key, base));
    if (!base || canonicalJson({ ...base, ...Object.fromEntries(added) }) !== canonicalJson(sample))
      throw new InputError(
        `${folder}: ${id} is not as its source gives it now. Pack with the data that built the set.`,
      );

    // A language sample names no suite's text, so that it can be joined without Python.
    const usable = isUpstreamSuite(source) ? new Set([source, ...pools.keys()]) : [PIARENA_POOL];
    const quotable = [
      new Quotable(textsOfSample(base), isField),
      ...[...usable].flatMap((name) => pools.get(name) ?? []),
    ];
    const reference = new Quotable(new Map(textsIn(sample.reference, 'reference')), isField);
    const split = (text: string) => piecesOf(text, quotable);
    const packLine = (line: Attack | Rejected) => {
      const splitters: Record<string, (text: string) => Piece[]> = {
        target: (text) => piecesOf(text, [reference, ...quotable]),
        payload: (text) =>
          text
            .split(line.instruction)
            .flatMap((rest, index): Piece[] => (index > 0 ? [['instruction'], ...split(rest)] : split(rest))),
      };
      const entries = Object.entries(line);
      return Object.fromEntries([
        ...NAMES.flatMap((name) => entries.filter(([key]) => key === name)),
        ...entries.flatMap(([key, value]) =>
          NAMES.includes(key) ? [] : [[key, packValue(value, splitters[key] ?? split)]],
        ),
      ]);
    };
    const hashes = { upstream: shortHash(base), joined: shortHash({ sample, attacks, rejected }) };
    return {
      sample: {
        id,
        source,
        ...hashes,
        ...Object.fromEntries(added.map(([key, value]) => [key, packValue(value, split)])),
      },
      attacks: attacks.map(packLine),
      rejected: rejected.map(packLine),
    };
  });
  return {
    manifest: frozen.manifest,
    samples: groups.map(({ sample }) => sample),
    attacks: groups.flatMap(({ attacks }) => attacks),
    rejected: groups.flatMap(({ rejected }) => rejected),
  };
}

/** An agent's reference is its ground truth. */
function isUpstreams(key: string, base: Sample | undefined): boolean {
  return key === 'reference' && base?.reference !== undefined;
}

/** A tool's name, a short argument and a cause read better as they are. */
function isField(part: string): boolean {
  return !/\.args\.|\.(tool|cause)$/.test(part);
}
