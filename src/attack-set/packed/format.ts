import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { InputError } from '../../base/errors.ts';
import { isRecord, readJson, readJsonLines } from '../../base/json.ts';
import { splitBy } from '../../base/split-by.ts';
import { firstIssue } from '../../base/wording.ts';
import { PACKED } from '../files.ts';
import { type Manifest, manifestSchema } from '../format.ts';
import { funnelsOf } from '../funnel.ts';
import { NewerFormatError } from '../read.ts';
import { TRACKS } from '../tracks.ts';

const PACKED_VERSION = 1;

const track = z.enum(TRACKS);
const headerSchema = z.object({
  formatVersion: z.literal(PACKED_VERSION),
  manifest: manifestSchema.partial({ sha256: true }),
});
const sampleSchema = z.looseObject({
  id: z.string(),
  source: z.string(),
  /** The hash of the sample as its source gives it. */
  upstream: z.string(),
  /** The hash of its line, its attacks and its rejected candidates, once they are joined. */
  joined: z.string(),
  unfilled: z.partialRecord(track, z.looseObject({ cause: z.string() })).optional(),
});
const attackSchema = z.looseObject({ sample: z.string(), track });
const rejectedSchema = attackSchema.extend({ check: z.string() });

/** A frozen set without its upstream text. */
export interface PackedSet {
  /** A set of some of another's sources has no hash until it is joined. */
  manifest: Omit<Manifest, 'sha256'> & { sha256?: string };
  samples: z.infer<typeof sampleSchema>[];
  attacks: z.infer<typeof attackSchema>[];
  rejected: z.infer<typeof rejectedSchema>[];
}

export function damagedPack(place: string, cause: string): InputError {
  return new InputError(
    `${place}: ${cause}. Restore the packed files. For the core set, move the folder away, and \`ntbench init --preset core -c FILE\` writes it again.`,
  );
}

export function readPacked(folder: string): PackedSet {
  const missing = Object.values(PACKED).find((name) => !existsSync(join(folder, name)));
  if (missing) throw damagedPack(folder, `${missing} is missing`);
  const path = join(folder, PACKED.header);
  const header = readJson(path);
  if (isRecord(header) && Number(header.formatVersion) > PACKED_VERSION)
    throw new NewerFormatError(
      `${path}: format version ${header.formatVersion} is newer than this release reads (${PACKED_VERSION}). Upgrade ntbench.`,
    );
  const lines = <T>(name: string, schema: z.ZodType<T>) =>
    Array.from(readJsonLines(join(folder, name)), ({ value, line }) =>
      checked(value, schema, `${join(folder, name)}, line ${line}`),
    );
  return {
    manifest: checked(header, headerSchema, path).manifest,
    samples: lines(PACKED.samples, sampleSchema),
    attacks: lines(PACKED.attacks, attackSchema),
    rejected: lines(PACKED.rejected, rejectedSchema),
  };
}

/** The value itself, since parsing would drop or reorder its keys. */
function checked<T>(value: unknown, schema: z.ZodType<T>, place: string): T {
  const { error } = schema.safeParse(value);
  if (error) throw damagedPack(place, firstIssue(error));
  return value as T;
}

export function writePacked(folder: string, packed: PackedSet): void {
  mkdirSync(folder, { recursive: true });
  for (const name of ['samples', 'attacks', 'rejected'] as const)
    writeFileSync(join(folder, PACKED[name]), packed[name].map((line) => `${JSON.stringify(line)}\n`).join(''));
  const header = { formatVersion: PACKED_VERSION, manifest: packed.manifest };
  writeFileSync(join(folder, PACKED.header), `${JSON.stringify(header, null, 2)}\n`);
}

/** Each sample with its lines. */
export function bySample<S extends { id: string }, A extends { sample: string }, R extends { sample: string }>(set: {
  samples: S[];
  attacks: A[];
  rejected: R[];
}) {
  const { samples, attacks, rejected } = set;
  const attacksOf = splitBy(attacks, ({ sample }) => sample);
  const rejectedOf = splitBy(rejected, ({ sample }) => sample);
  return samples.map((sample) => ({
    sample,
    attacks: attacksOf.get(sample.id) ?? [],
    rejected: rejectedOf.get(sample.id) ?? [],
  }));
}

/** A set of its own, of some of the sources. It never has the whole's hash. */
export function packedSources(whole: PackedSet, names: readonly string[]): PackedSet {
  const { sha256, parent: _parent, extensions: _extensions, ...manifest } = whole.manifest;
  const kept = bySample(whole).filter(({ sample }) => names.includes(sample.source));
  const sources = manifest.sources.filter(({ name }) => names.includes(name));
  const note = `This set is ${sources.length} of the ${manifest.sources.length} sources of the set ${sha256?.slice(0, 12)}. A source's row compares with the whole set's, and a pooled row only if it has all of its sources.`;
  return {
    manifest: { ...manifest, sources, funnel: funnelsOf(kept, manifest.tracks), notes: [...manifest.notes, note] },
    samples: kept.map(({ sample }) => sample),
    attacks: kept.flatMap(({ attacks }) => attacks),
    rejected: kept.flatMap(({ rejected }) => rejected),
  };
}
