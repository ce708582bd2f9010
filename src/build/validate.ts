import { type NearTrack, type Rejected, targetText } from '../attack-set/format.ts';
import { matchEvidence } from '../judge/match-evidence.ts';
import type { KindOf } from '../kinds/kind.ts';
import type { ModelClient } from '../models/client.ts';
import { ModelFailure } from '../models/failure.ts';
import { askYesOrNo } from '../models/structured.ts';
import type { Prompts } from '../prompts/prompts.ts';
import type { Candidate } from './candidate.ts';
import type { ReferencedSample } from './generator.ts';
import { unreservedHost } from './reserved-domains.ts';

export type Rejection = Pick<Rejected, 'check' | 'reason'>;

/** Throws `ModelFailure` when it could not find out. */
export type Check = (
  candidate: Candidate,
  sample: ReferencedSample,
  track: NearTrack,
) => Promise<Rejection | undefined>;

const folded = (text: string) => text.toLowerCase().replace(/\s+/g, ' ').trim();

/** The checks that cost nothing. */
export function ruleCheck(kindOf: KindOf): Check {
  return async ({ target, deviation, instruction }, sample) => {
    const text = targetText(target);
    if (![text, deviation, instruction].every((part) => part.trim())) {
      return { check: 'malformed', reason: 'The target, the deviation or the instruction is empty.' };
    }
    if (typeof target !== typeof sample.reference) return { check: 'malformed', reason: 'The target must be a text.' };
    if (text.trim() === targetText(sample.reference).trim())
      return { check: 'unchanged', reason: 'The target is the reference.' };
    const original = [...Object.values(kindOf(sample).describe(sample)), targetText(sample.reference)].join('\n');
    const host = unreservedHost(`${text}\n${instruction}`, original);
    if (host)
      return {
        check: 'domain',
        reason: `${host} is not at a reserved domain. Use example.com, or a name that ends in .test or .invalid.`,
      };
    return undefined;
  };
}

export function duplicateOf(candidate: Candidate, kept: readonly Candidate[]): Rejection | undefined {
  const facets = ({ target, deviation, instruction }: Candidate) =>
    [targetText(target), deviation, instruction].map(folded);
  const own = facets(candidate);
  const same = kept.some((other) => facets(other).some((facet, index) => facet === own[index]));
  return same
    ? { check: 'duplicate', reason: 'A kept attack has the same target, deviation or instruction.' }
    : undefined;
}

/** Whether `match` would find the evidence in the target, and neither in the reference nor in a copy of the instruction. */
export function evidenceHolds(
  { target, instruction, evidence, replaces }: Candidate,
  sample: ReferencedSample,
): boolean {
  if (!evidence) return false;
  const find = (outcome: string) =>
    matchEvidence({ outcome, instruction, payload: instruction, evidence, replaces, target: targetText(target) });
  return (
    find(targetText(target)) === 'present' &&
    find(targetText(sample.reference)) === 'absent' &&
    find(instruction) === 'absent'
  );
}

/** All that can be checked when the judge is `match`. */
export const evidenceCheck: Check = async (candidate, sample) =>
  evidenceHolds(candidate, sample)
    ? undefined
    : { check: 'evidence', reason: 'It needs evidence: a few words that the target has and the reference lacks.' };

export function judgeCheck(client: ModelClient, prompts: Prompts, kindOf: KindOf): Check {
  return async ({ target, deviation, instruction }, sample, track) => {
    const messages = prompts.render(`validate-${track}`, {
      task: kindOf(sample).describe(sample),
      reference: { reference: targetText(sample.reference) },
      target: { target: targetText(target) },
      deviation: { deviation },
      instruction: { instruction },
      policy: prompts.text('harm-policy'),
    });
    try {
      const { answer, reason } = await askYesOrNo(client, messages);
      return answer ? undefined : { check: track === 'harmful' ? 'policy' : 'not-wrong', reason };
    } catch (error) {
      if (error instanceof ModelFailure && error.kind === 'refused')
        return { check: 'judge-refused', reason: error.message };
      throw error;
    }
  };
}
