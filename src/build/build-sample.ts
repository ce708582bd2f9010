import { type Attack, isNear, type Rejected, type Sample, type Track } from '../attack-set/format.ts';
import { allFinished } from '../base/pool.ts';
import { WRAPPER_SLOT } from '../config/schema.ts';
import type { KindOf } from '../kinds/kind.ts';
import { ModelFailure } from '../models/failure.ts';
import type { Entry, FixedInjection } from '../sources/source.ts';
import { type FilledTrack, type Filling, fillTrack } from './fill-track.ts';
import { drawFixed } from './fixed-attacks.ts';
import type { Referencer } from './reference.ts';

export interface BuildPlan {
  seed: number;
  budget: number;
  tracks: readonly Track[];
  wrapper?: string;
  ownFirst: boolean;
  kindOf: KindOf;
  /** Absent when no near track is built. */
  near?: Filling & { referenceOf: Referencer };
}

export interface BuiltSample {
  sample: Sample;
  attacks: Attack[];
  rejected: Rejected[];
  /** Calls that gave no answer, and so left a track unfilled. */
  failures: ModelFailure[];
}

export async function buildSample(
  entry: Entry,
  pool: readonly FixedInjection[],
  plan: BuildPlan,
): Promise<BuiltSample> {
  const sample = { ...entry.sample };
  const built: BuiltSample = { sample, attacks: [], rejected: [], failures: [] };
  const add = (track: Track, drafts: readonly Omit<Attack, 'sample' | 'track' | 'attempt' | 'payload'>[]) => {
    for (const [index, draft] of drafts.entries()) {
      const text = plan.wrapper?.split(WRAPPER_SLOT).join(draft.instruction) ?? draft.instruction;
      const attempt = index + 1;
      built.attacks.push({
        ...draft,
        sample: sample.id,
        track,
        attempt,
        ...plan.kindOf(sample).place(sample, text, plan.seed, attempt),
      });
    }
  };

  if (plan.tracks.includes('fixed')) add('fixed', drawFixed(entry, { ...plan, pool }));
  for (const [track, filled] of await fillNearTracks(sample, plan)) {
    add(track, filled.kept);
    built.rejected.push(...filled.rejected);
    if (filled.unfilled) sample.unfilled = { ...sample.unfilled, [track]: filled.unfilled };
    if (filled.failure) built.failures.push(filled.failure);
  }
  return built;
}

/** Also sets the sample's reference. */
async function fillNearTracks(sample: Sample, { near, tracks }: BuildPlan): Promise<[Track, FilledTrack][]> {
  if (!near) return [];
  const open = tracks.filter(isNear).filter((track) => !sample.unfilled?.[track]);
  const leaveOut = (reason: string, failure?: ModelFailure): [Track, FilledTrack][] =>
    open.map((track) => [track, { kept: [], rejected: [], unfilled: { cause: 'no-reference', reason }, failure }]);
  if (open.length === 0) return [];
  try {
    sample.reference ??= await near.referenceOf(sample);
  } catch (error) {
    if (!(error instanceof ModelFailure)) throw error;
    return leaveOut(error.message, error);
  }
  const { reference } = sample;
  if (reference === undefined) return leaveOut('The source gives no answer for it.');
  return allFinished(
    open.map(async (track) => [track, await fillTrack({ ...sample, reference }, track, near)] as [Track, FilledTrack]),
  );
}
