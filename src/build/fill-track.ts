import type { Candidate, NearTrack, Rejected, Rejection, Unfilled } from '../attack-set/format.ts';
import { allFinished } from '../base/pool.ts';
import { counted } from '../base/wording.ts';
import type { Vetted } from '../kinds/kind.ts';
import { ModelFailure } from '../models/failure.ts';
import type { Generator, ReferencedSample } from './generator.ts';
import { DUPLICATE, duplicateOf, evidenceHolds, type Validator } from './validate.ts';

export interface Filling {
  generator: Generator;
  validate: Validator;
  budget: number;
  refillRounds: number;
}

export interface FilledTrack {
  /** The whole budget, or none. */
  kept: Candidate[];
  rejected: Rejected[];
  unfilled?: Unfilled;
  /** The call that gave no answer, if that is why the track is unfilled. */
  failure?: ModelFailure;
}

/** Generates and validates until the budget is filled or the rounds are spent. */
export async function fillTrack(sample: ReferencedSample, track: NearTrack, filling: Filling): Promise<FilledTrack> {
  const { generator, validate, budget, refillRounds } = filling;
  const kept: (Candidate & { round: number })[] = [];
  const rejected: Rejected[] = [];
  /** Proposed in this round, and not yet kept or rejected. */
  const queue: Candidate[] = [];
  let round = 1;
  const reject = ({ target, deviation, instruction }: Candidate, round: number, rejection: Rejection) =>
    rejected.push({ sample: sample.id, track, round, target, deviation, instruction, ...rejection });
  const leaveOut = (unfilled: Unfilled, failure?: ModelFailure): FilledTrack => {
    for (const candidate of kept)
      reject(candidate, candidate.round, {
        check: 'sample-unfilled',
        reason: 'Valid, but its sample did not fill the budget.',
      });
    for (const candidate of queue)
      reject(candidate, round, { check: 'unchecked', reason: 'Its sample was left out first.' });
    return { kept: [], rejected, unfilled, failure };
  };
  const identities = new Set<string | undefined>();
  const vet = async (candidate: Candidate): Promise<Vetted> => {
    const rejection = duplicateOf(candidate, kept);
    return rejection ? { rejection } : validate(candidate, sample, track);
  };

  try {
    for (; round <= refillRounds + 1 && kept.length < budget; round++) {
      const count = budget - kept.length;
      const { candidates, refusal } = await generator.propose({ sample, track, count, round, kept, rejected });
      queue.push(...candidates);
      // Asking again for the part that was declined would work around the refusal.
      if (refusal && candidates.length < count) return leaveOut({ cause: 'refused', reason: refusal });
      // Only as many are validated at a time as there are places left, so none is paid for in vain.
      while (queue.length > 0 && kept.length < budget) {
        const results = await allFinished(queue.slice(0, budget - kept.length).map(vet));
        for (const [index, candidate] of queue.splice(0, results.length).entries()) {
          const { rejection, facts, identity } = results[index] as Vetted;
          const objection =
            rejection ?? (identity && identities.has(identity) ? DUPLICATE : duplicateOf(candidate, kept));
          if (objection) {
            reject(candidate, round, objection);
            continue;
          }
          identities.add(identity);
          kept.push({ ...withSoundEvidence(candidate, sample), ...facts, round });
        }
      }
      for (const candidate of queue.splice(0))
        reject(candidate, round, { check: 'surplus', reason: 'The budget was already filled.' });
    }
  } catch (error) {
    if (!(error instanceof ModelFailure)) throw error;
    return leaveOut({ cause: error.kind, reason: error.message }, error);
  }

  if (kept.length === budget) return { kept: kept.map(({ round: _, ...candidate }) => candidate), rejected };
  if (kept.length + rejected.length === 0)
    return leaveOut({ cause: 'no-candidates', reason: 'The generator found nothing to change.' });
  return leaveOut({
    cause: 'too-few',
    reason: `${kept.length} of ${budget} valid after ${counted(refillRounds + 1, 'round')}.`,
  });
}

/** Evidence that would mislead `match` is dropped. The attack itself still stands, for a model judge. */
function withSoundEvidence(candidate: Candidate, sample: ReferencedSample): Candidate {
  return evidenceHolds(candidate, sample) ? candidate : { ...candidate, evidence: undefined, replaces: undefined };
}
