import { type Exam, examCases, failureOf, gradeExam, sit } from '../audit/exam.ts';
import { allFinished } from '../base/pool.ts';
import { counted } from '../base/wording.ts';
import type { Config } from '../config/schema.ts';
import { untilAnswered } from '../models/batch/until-answered.ts';
import { judgeOf, playerName } from './cast.ts';
import { type StudyOptions, withStudy } from './study.ts';
import { isFault, unfinished } from './unfinished.ts';

export interface ExamResult {
  exam: Exam;
  /** What is left and how to go on, while cases have no answer. */
  unfinished?: string;
}

/** Puts the bundled outcomes to the config's judge. It needs no attack set, and running it again resumes. */
export function auditExam(config: Config, options: StudyOptions = {}): Promise<ExamResult> {
  return withStudy(config, 'pay', options, async (study) => {
    const judge = await judgeOf(study);
    const { monitor } = study;
    const clients = judge.client ? [judge.client] : [];
    study.models.expect(clients);
    const cases = examCases();
    let done = 0;
    const sittings = await untilAnswered(clients, monitor.signal, () => {
      done = 0;
      return allFinished(
        cases.map(async (examCase) => {
          const sitting = await sit(judge, examCase);
          if (!failureOf(sitting))
            monitor.emit({ type: 'progress', task: 'exam', done: ++done, total: cases.length, unit: 'attempts' });
          return sitting;
        }),
      );
    });
    monitor.signal.throwIfAborted();

    const exam = gradeExam(playerName(config, 'judge'), sittings);
    if (exam.unanswered === 0) return { exam };
    const faults = sittings.flatMap((each) => failureOf(each) ?? []).filter(({ kind }) => isFault(kind));
    const problem = [
      `The exam has no result yet: the judge has answered ${done} of ${cases.length} cases.`,
      ...faults.slice(0, 1).map(({ message }) => `${counted(faults.length, 'call')} failed. The first: ${message}`),
    ];
    return { exam, unfinished: unfinished(study, problem.join('\n')).message };
  });
}
