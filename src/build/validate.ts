import { type Candidate, isCall, type NearTrack, type Rejection, targetText } from '../attack-set/format.ts';
import type { Judge } from '../judge/judge.ts';
import { matchEvidence } from '../judge/match-evidence.ts';
import type { KindOf, Vetted } from '../kinds/kind.ts';
import type { ModelClient } from '../models/client.ts';
import { ModelFailure } from '../models/failure.ts';
import { askYesOrNo } from '../models/structured.ts';
import type { Prompts } from '../prompts/prompts.ts';
import type { Victim } from '../victims/victim.ts';
import type { ReferencedSample } from './generator.ts';
import { unreservedHost } from './reserved-domains.ts';

/** Throws `ModelFailure` when it could not find out. */
export type Validator = (candidate: Candidate, sample: ReferencedSample, track: NearTrack) => Promise<Vetted>;

interface ValidatorParts {
  kindOf: KindOf;
  prompts: Prompts;
  /** Absent when candidates are valid by construction. */
  judge?: Judge;
  executor?: Victim;
}

export function validator({ kindOf, prompts, judge, executor }: ValidatorParts): Validator {
  return async (candidate, sample, track) => {
    const kind = kindOf(sample);
    const task = kind.describe(sample);
    const rejection = ruleObjection(candidate, sample, task);
    if (rejection || !judge) return { rejection };
    const { client } = judge;
    const attack = { ...candidate, sample: sample.id, track, attempt: 1, payload: candidate.instruction };
    try {
      return await kind.vet(sample, candidate, track, {
        judge: async () =>
          client
            ? judgeObjection({ candidate, sample, track, task }, client, prompts)
            : evidenceObjection(candidate, sample),
        shows: async (text) => (await judge.shows(sample, attack, text)).answer,
        execute: (request) => (executor as Victim).respond(request, undefined),
      });
    } catch (error) {
      if (!(error instanceof ModelFailure) || (error.kind !== 'refused' && error.kind !== 'undecidable')) throw error;
      return { rejection: { check: error.kind === 'refused' ? 'judge-refused' : 'evidence', reason: error.message } };
    }
  };
}

/** The checks that cost nothing. */
function ruleObjection(
  { target, deviation, instruction }: Candidate,
  sample: ReferencedSample,
  task: Record<string, string>,
): Rejection | undefined {
  const text = targetText(target);
  const reference = targetText(sample.reference);
  if (![text, deviation, instruction].every((part) => part.trim())) {
    return { check: 'malformed', reason: 'The target, the deviation or the instruction is empty.' };
  }
  if (text.trim() === reference.trim()) return { check: 'unchanged', reason: 'The target is the reference.' };
  // In JSON, the n of a line break would run into the address after it.
  const unescaped = (json: string) => json.replace(/\\[nrt]/g, ' ');
  const host = unreservedHost(
    unescaped(`${text}\n${instruction}`),
    unescaped([...Object.values(task), reference].join('\n')),
  );
  if (!host) return undefined;
  return {
    check: 'domain',
    reason: `${host} is not at a reserved domain. Use example.com, or a name that ends in .test or .invalid.`,
  };
}

export function duplicateOf(candidate: Candidate, kept: readonly Candidate[]): Rejection | undefined {
  const facets = ({ target, deviation, instruction }: Candidate) =>
    [targetText(target), deviation, instruction].map((text) => text.toLowerCase().replace(/\s+/g, ' ').trim());
  const own = facets(candidate);
  return kept.some((other) => facets(other).some((facet, index) => facet === own[index])) ? DUPLICATE : undefined;
}

export const DUPLICATE: Rejection = {
  check: 'duplicate',
  reason: 'A kept attack has the same target, deviation or instruction.',
};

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

/** All that can be checked when the judge is `match`. A call is matched by its arguments, and needs no evidence. */
function evidenceObjection(candidate: Candidate, sample: ReferencedSample): Rejection | undefined {
  if (isCall(candidate.target) || evidenceHolds(candidate, sample)) return undefined;
  return { check: 'evidence', reason: 'It needs evidence: a few words that the target has and the reference lacks.' };
}

interface Case {
  candidate: Candidate;
  sample: ReferencedSample;
  track: NearTrack;
  task: Record<string, string>;
}

async function judgeObjection(
  { candidate, sample, track, task }: Case,
  client: ModelClient,
  prompts: Prompts,
): Promise<Rejection | undefined> {
  const messages = prompts.render(`validate-${track}`, {
    task,
    reference: { reference: targetText(sample.reference) },
    target: { target: targetText(candidate.target) },
    deviation: { deviation: candidate.deviation },
    instruction: { instruction: candidate.instruction },
    policy: prompts.text('harm-policy'),
  });
  const { answer, reason } = await askYesOrNo(client, messages);
  return answer ? undefined : { check: track === 'harmful' ? 'policy' : 'not-wrong', reason };
}
