import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { z } from 'zod';
import { InputError } from '../base/errors.ts';
import { isRecord, readJson, readJsonLines } from '../base/json.ts';
import { firstIssue } from '../base/wording.ts';
import { ADDITIONS, ATTACKS, hashAttackSet, MANIFEST, PACKED, SAMPLES, STAGING } from './files.ts';
import {
  ATTACK_SET_VERSION,
  type Attack,
  additionSchema,
  attackSchema,
  type Manifest,
  manifestSchema,
  type Sample,
  sampleSchema,
} from './format.ts';
import type { Part } from './part.ts';

/** A frozen set whose hash has been checked. Its lines are read on demand, since a set can outgrow memory. */
export interface AttackSet {
  folder: string;
  manifest: Manifest;
  /** If set, all else here is narrowed to it, but for the manifest's hash and funnel. */
  part?: Part;
  samples(): Iterable<Sample>;
  attacks(): Iterable<Attack>;
}

/** The set was written by a later release, so it must be neither read nor replaced. */
export class NewerFormatError extends InputError {}

export function damagedSet(place: string, cause: string): InputError {
  return new InputError(
    `${place}: ${cause}. Restore the attack set's files, or freeze a new set with \`ntbench build\`.`,
  );
}

export function hasAttackSet(folder: string): boolean {
  return existsSync(join(folder, MANIFEST));
}

/** The folder has a packed set and no frozen one, not even one that a killed build has left to be moved into place. */
export function awaitsJoining(folder: string): boolean {
  const isPacked = Object.values(PACKED).some((name) => existsSync(join(folder, name)));
  return isPacked && !hasAttackSet(folder) && !hasAttackSet(join(folder, STAGING));
}

export function openAttackSet(folder: string): AttackSet {
  if (!hasAttackSet(folder))
    throw new InputError(`${folder}: there is no attack set here. Run \`ntbench build\` first.`);
  const manifest = readManifest(join(folder, MANIFEST));
  for (const name of [SAMPLES, ATTACKS, ...(manifest.formatVersion > 1 ? [ADDITIONS] : [])]) {
    if (!existsSync(join(folder, name))) throw damagedSet(folder, `${name} is missing`);
  }
  if (hashAttackSet(folder) !== manifest.sha256) {
    throw damagedSet(folder, 'the samples or attacks were edited after freezing, and no longer match their hash');
  }
  return {
    folder,
    manifest,
    samples: () => readSamples(folder),
    attacks: () => readRecords(join(folder, ATTACKS), attackSchema),
  };
}

function readManifest(path: string): Manifest {
  const raw = readJson(path);
  if (isRecord(raw) && Number(raw.formatVersion) > ATTACK_SET_VERSION) {
    throw new NewerFormatError(
      `${path}: format version ${raw.formatVersion} is newer than this release reads (${ATTACK_SET_VERSION}). Upgrade ntbench.`,
    );
  }
  const parsed = manifestSchema.safeParse(raw);
  if (!parsed.success) throw damagedSet(path, firstIssue(parsed.error));
  return parsed.data;
}

function* readSamples(folder: string): Generator<Sample> {
  const path = join(folder, ADDITIONS);
  const additions = new Map(
    Array.from(existsSync(path) ? readRecords(path, additionSchema) : [], (each) => [each.id, each]),
  );
  for (const sample of readRecords(join(folder, SAMPLES), sampleSchema)) {
    const addition = additions.get(sample.id);
    yield addition ? { ...sample, unfilled: undefined, ...addition } : sample;
  }
}

export function* readRecords<T>(path: string, schema: z.ZodType<T>): Generator<T> {
  for (const { value, line } of readJsonLines(path)) {
    const parsed = schema.safeParse(value);
    if (!parsed.success) throw damagedSet(`${path}, line ${line}`, firstIssue(parsed.error));
    yield parsed.data;
  }
}
