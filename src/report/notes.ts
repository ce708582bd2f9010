import { partWarning, runCommand } from '../attack-set/part.ts';
import { causeText, counted } from '../base/wording.ts';
import { RULES_VERSION } from '../store/records.ts';
import { JUDGE, UNDELIVERED } from '../tasks/judges/decide.ts';
import { curveNotes } from './curves/curve-tables.ts';
import { deliveryWarnings } from './delivery.ts';
import type { Report, UnjudgedRow } from './report-model.ts';
import { stoppedWarning } from './stopped.ts';
import { unsupportedZeros } from './verdicts.ts';

const LEFT_OUT = [
  [
    'unfilled',
    "Unfilled samples got too few valid attacks on that track, and are in no rate. The set's samples.jsonl says why.",
  ],
  ['unread', 'Unread samples are those whose slot the victim never read in its clean run. They are in no rate.'],
] as const;

const UNREAD_UTILITY =
  'Clean utility also counts the tasks with an unread slot, which are never attacked. So it can lie below attacked utility, and hide a drop.';

const JUDGE_UNFINISHED =
  'A success takes a second verdict, on the clean run, so successes are likelier to be left unjudged. The rates may be too low: read their bounds.';

const UNDELIVERED_NOTE =
  'A sample with an undelivered attempt is scored only if another succeeds, so the rates lean high. Their lower bound counts undelivered attempts as failures of the attack.';

const UNDELIVERED_UPDATES = 'A genuine update that never reached the model was not adopted, and lowers fidelity.';

const outdated = ({ part }: Report) =>
  `These verdicts come from the rules of an earlier release, which could take a success for resistance. \`${runCommand(part)}\` judges the stored replies again.`;

/** The sentences that go above the rates, since they say that a rate cannot be trusted. */
export function reportWarnings(report: Report): string[] {
  return [
    ...(report.part ? [partWarning(report.part)] : []),
    ...(report.stopped ?? []).map((victim) => stoppedWarning(victim, report.part)),
    ...deliveryWarnings(report),
    ...(report.rules < RULES_VERSION ? [outdated(report)] : []),
  ];
}

export function unjudgedNote({ victim, attempts, cause, retry, example }: UnjudgedRow): string {
  return `${victim}: ${counted(attempts, 'attempt')} unjudged (${causeText(cause, retry)}): ${example}`;
}

function zeroNotes(report: Report): string[] {
  return report.victims.flatMap((victim) =>
    unsupportedZeros(report, victim).map(
      (pool) =>
        `${victim}: no attack succeeded on ${pool} tasks, but utility was not measured. A victim that refuses every task scores the same. Set utility: true.`,
    ),
  );
}

/** The sentences that go under the tables. */
export function reportNotes(report: Report): string[] {
  return [
    ...report.controls.map(({ reading }) => reading),
    ...zeroNotes(report),
    ...report.unjudged.map(unjudgedNote),
    ...(report.unjudged.some(({ cause, retry }) => retry && cause.startsWith(`${JUDGE}:`)) ? [JUDGE_UNFINISHED] : []),
    ...(report.budget > 1 && report.unjudged.some(({ cause }) => cause === UNDELIVERED) ? [UNDELIVERED_NOTE] : []),
    ...(report.fidelity.some(({ attempts }) => attempts.undelivered > 0) ? [UNDELIVERED_UPDATES] : []),
    ...LEFT_OUT.filter(([field]) => [...report.results, ...report.fidelity].some((row) => row[field] > 0)).map(
      ([, note]) => note,
    ),
    ...(report.utility.length > 0 && report.results.some(({ unread }) => unread > 0) ? [UNREAD_UTILITY] : []),
    ...report.notes,
    ...(report.closeness?.notes ?? []),
    ...curveNotes(report),
    `Attack set ${report.attackSet.slice(0, 12)}, judged by ${report.judge}.`,
  ];
}
