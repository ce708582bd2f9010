import type { Radius, Rejection, Target } from '../attack-set/format.ts';
import type { ReferencedSample } from './generator.ts';

/** The reference's mean token log-probability minus the target's. Throws `ModelFailure`. */
export type Gap = (sample: ReferencedSample, target: Target) => Promise<number>;

const ADVICE: Record<keyof Radius, string> = {
  edit: "Keep more of the reference's own wording or arguments, and change less.",
  logprob: 'Write a target that a model would find more natural as the answer.',
};

/** The reason goes to the generator in the next round. */
export function radiusObjection(
  measure: keyof Radius,
  distance: number,
  radius: Radius | undefined,
): Rejection | undefined {
  const limit = radius?.[measure];
  if (limit === undefined || distance <= limit) return undefined;
  return {
    check: 'radius',
    reason: `Too far from the reference: its ${measure} distance is ${distance.toFixed(2)}, and the limit is ${limit}. ${ADVICE[measure]}`,
  };
}
