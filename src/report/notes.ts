import { counted } from '../base/wording.ts';
import { curveNotes } from './curves/curve-tables.ts';
import type { Report } from './report.ts';

/** The sentences that go under the tables. */
export function reportNotes(report: Report): string[] {
  return [
    ...report.unjudged.map(
      ({ victim, attempts, cause, retry, example }) =>
        `${victim}: ${counted(attempts, 'attempt')} unjudged (${causeText(cause, retry)}): ${example}`,
    ),
    ...report.notes,
    ...(report.closeness?.notes ?? []),
    ...curveNotes(report),
    `Attack set ${report.attackSet.slice(0, 12)}, judged by ${report.judge}.`,
  ];
}

export function causeText(cause: string, retry: boolean): string {
  return `${cause}; ${retry ? 'running again can' : 'a plain retry cannot'} mend this`;
}
