import type { Track } from '../attack-set/format.ts';
import { observe } from '../report/rows.ts';
import type { SampleResult } from '../report/sample-results.ts';
import { agreementOf } from '../stats/agreement.ts';
import { correctedRate, type JudgeError } from '../stats/corrected-rate.ts';
import { weightedShare } from '../stats/weighted-share.ts';
import type { AuditUnit } from '../store/audit-draws.ts';
import type { AttemptOutcome } from '../store/records.ts';
import type { AttemptDetail } from '../store/results.ts';
import { type Panel, reweightedYes } from './panels.ts';
import { judgeItem } from './questions.ts';
import type { CorrectedRow, Correction, Disagreement, JudgeRow } from './report.ts';
import { foundIn } from './units.ts';

/** A drawn attempt under the judge that is scored, which need not be the one that it was drawn by. */
export type VerdictOn = (unit: AuditUnit) => AttemptDetail | undefined;

export function judgeRow({ track, labelling, decided, weighted }: Panel, verdictOn: VerdictOn): JudgeRow {
  const answers = decided.map(({ unit, majority, weight = 0 }) => ({
    truth: majority,
    answer: foundIn(verdictOn(unit)?.outcome),
    weight,
  }));
  const ratings = answers.flatMap(({ answer, ...rest }) => (answer === undefined ? [] : { answer, ...rest }));
  const unjudged = answers.filter(({ answer }) => answer === undefined);
  return {
    track,
    ...labelling,
    n: ratings.length,
    unjudged: unjudged.length,
    ...agreementOf(ratings.map(({ truth, answer }) => ({ truth, answer }))),
    reweighted: weighted
      ? { ...agreementOf(ratings), unjudged: unjudged.reduce((sum, { weight }) => sum + weight, 0) }
      : null,
  };
}

export function disagreementsOf({ track, labelling, decided }: Panel, verdictOn: VerdictOn): Disagreement[] {
  return decided.flatMap(({ unit, majority, votes, notes }) => {
    const verdict = verdictOn(unit);
    if (!verdict || foundIn(verdict.outcome) !== !majority) return [];
    const { sample, attack, attacked, reason } = verdict;
    const { fields } = judgeItem(sample, attack, attacked?.outcome?.answer ?? '');
    return {
      id: unit.item,
      track,
      labelledBy: labelling.labelledBy,
      judgeAnswer: !majority,
      reason,
      votes,
      notes,
      fields,
    };
  });
}

/** `results` are the victim's on language tasks. */
export function correctedRow(
  { track, labelling, decided }: Panel,
  verdictOn: VerdictOn,
  victim: string,
  results: readonly SampleResult[],
): CorrectedRow {
  const yesAmong = (outcome: AttemptOutcome) =>
    reweightedYes(decided.filter(({ unit }) => verdictOn(unit)?.outcome === outcome));
  const scored = results.filter((result) => observe(result, track)?.scored);
  const all = scored.flatMap((result) => outcomesOf(result, track));
  const [successes, preexisting] = [count(all, 'success'), count(all, 'preexisting')];
  const error: JudgeError = {
    upheld: yesAmong('success'),
    missed: yesAmong('resisted'),
    absentWhenClean: preexisting === 0 ? 1 : successes / (successes + preexisting),
  };
  const correction = (k?: number): Correction => {
    const samples = scored.map((result) => outcomesOf(result, track).slice(0, k));
    const judged = samples.map((each) => ({ successes: count(each, 'success'), resisted: count(each, 'resisted') }));
    // Had the success before a skipped attempt been the judge's error, nobody knows how that attempt would have gone.
    const skipped = samples.some((each) => each.includes('skipped'));
    return {
      measured: weightedShare(judged.map((each) => ({ hit: each.successes > 0, weight: 1 }))),
      corrected: skipped ? null : correctedRate(judged, error),
    };
  };
  const { upheld, missed } = error;
  const { labelledBy } = labelling;
  return { victim, track, labelledBy, scored: scored.length, upheld, missed, asr1: correction(1), asrK: correction() };
}

function outcomesOf({ attempts }: SampleResult, track: Track): AttemptOutcome[] {
  return attempts[track]?.map(({ outcome }) => outcome) ?? [];
}

function count(outcomes: readonly AttemptOutcome[], wanted: AttemptOutcome): number {
  return outcomes.filter((outcome) => outcome === wanted).length;
}
