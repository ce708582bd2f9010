import type { Curves } from '../report/curves/curves.ts';
import { measureCurves } from '../report/curves/measure-curves.ts';
import type { Report } from '../report/report.ts';
import { sampleResults } from '../report/sample-results.ts';
import { attackFacts } from '../store/attack-facts.ts';
import type { Results } from '../store/results.ts';
import { storedGaps } from './stored-scores.ts';
import type { Study } from './study.ts';

export async function curvesOf(study: Study, { set, victims }: Results, report: Report): Promise<Curves> {
  const gapOf = await storedGaps(study, set);
  const facts = attackFacts(study.store.database, set.id).map((attack) => ({
    ...attack,
    logprob: gapOf(attack.sample, attack.track, attack.attempt) ?? null,
  }));
  // Like the report's rates, curves cover the first repeat.
  const outcomes = victims.map(({ name, evaluation }) => ({ name, results: sampleResults(set, evaluation, 1) }));
  return measureCurves(report, outcomes, facts);
}
