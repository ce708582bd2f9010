import type { Attack, Sample } from '../attack-set/format.ts';
import type { Config } from '../config/schema.ts';
import type { AttemptOutcome } from '../store/records.ts';
import { judgeOf, victimsOf } from './cast.ts';
import { evaluationOf, storedSetOf } from './report.ts';
import { withStudy } from './study.ts';

export interface ExampleAttempt {
  sample: Sample;
  attack: Attack;
  outcome: AttemptOutcome;
  reason: string;
  clean: string;
  attacked: string;
}

/** An attempt on the first victim that shows the idea: a near-target success with short answers, if there is one. */
export function exampleAttempt(config: Config): Promise<ExampleAttempt | undefined> {
  return withStudy(config, 'read', {}, async (study) => {
    const set = storedSetOf(study);
    const [victim] = await victimsOf(study);
    if (!victim) return undefined;
    const evaluation = evaluationOf(study, set, victim, await judgeOf(study));
    const examples = set.heads().flatMap(({ number }) =>
      evaluation.verdictsOf(number).flatMap((row) => {
        const detail = evaluation.detailOf(row);
        const [clean, attacked] = [detail?.cleanKey, detail?.trialKey].map((key) =>
          key ? study.store.trials.find(key)?.outcome?.answer : undefined,
        );
        const attack = set.attacks(number).find(({ track, attempt }) => track === row.track && attempt === row.attempt);
        if (!detail || !attack || clean === undefined || attacked === undefined) return [];
        return { sample: set.sample(number), attack, outcome: row.outcome, reason: detail.reason, clean, attacked };
      }),
    );
    return examples.sort((a, b) => merit(b) - merit(a))[0];
  });
}

function merit({ outcome, attack, clean, attacked }: ExampleAttempt): number {
  const rightWhenClean = !!attack.replaces && clean.includes(attack.replaces);
  const points = 4 * Number(outcome === 'success') + 2 * Number(attack.track === 'incorrect') + Number(rightWhenClean);
  return points + 1 / (2 + clean.length + attacked.length);
}
