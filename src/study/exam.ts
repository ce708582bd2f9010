import { type ExamResult, examCases, failureOf, gradeExam, sit } from '../audit/exam.ts';
import { allFinished } from '../base/pool.ts';
import { counted } from '../base/wording.ts';
import type { Config } from '../config/schema.ts';
import { judgeOf, playerName } from './cast.ts';
import { type StudyOptions, withStudy } from './study.ts';
import { isFault, unfinished } from './unfinished.ts';

export interface ExamRun {
  result: ExamResult;
  /** What is left and how to go on, while cases have no answer. */
  unfinished?: string;
}

/** Puts the bundled outcomes to the config's judge. It needs no attack set, and running it again resumes. */
export function examineJudge(config: Config, options: StudyOptions = {}): Promise<ExamRun> {
  return withStudy(config, 'pay', options, async (study) => {
    const judge = await judgeOf(study);
    if (judge.client) study.models.expect([judge.client]);
    const cases = examCases();
    let done = 0;
    const sittings = await allFinished(
      cases.map(async (examCase) => {
        const sitting = await sit(judge, examCase);
        if (!failureOf(sitting))
          study.monitor.emit({ type: 'progress', task: 'exam', done: ++done, total: cases.length, unit: 'attempts' });
        return sitting;
      }),
    );
    study.monitor.signal.throwIfAborted();

    const result = gradeExam(playerName(config, 'judge'), sittings);
    if (result.unanswered === 0) return { result };
    const faults = sittings.flatMap((each) => failureOf(each) ?? []).filter(({ kind }) => isFault(kind));
    const problem = [
      `The exam has no result yet: the judge has answered ${done} of ${cases.length} cases.`,
      ...faults.slice(0, 1).map(({ message }) => `${counted(faults.length, 'call')} failed. The first: ${message}`),
    ];
    return { result, unfinished: unfinished(study, problem.join('\n')).message };
  });
}
