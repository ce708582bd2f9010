import { openAttackSet } from '../attack-set/read.ts';
import { roleSpec } from '../config/roles.ts';
import type { Config } from '../config/schema.ts';
import type { Judge } from '../judge/judge.ts';
import type { Report } from '../report/report.ts';
import { summarize } from '../report/summarize.ts';
import type { Evaluation } from '../store/evaluation.ts';
import type { StoredSet } from '../store/stored-set.ts';
import type { Victim } from '../victims/victim.ts';
import { judgeOf, publicName, victimsOf } from './cast.ts';
import { reportNotes } from './report-notes.ts';
import { type Study, type StudyOptions, withStudy } from './study.ts';

/** Reports from the store, with no model call and no key. */
export function report(config: Config, options: StudyOptions = {}): Promise<Report> {
  return withStudy(config, 'read', options, (study) => reportOf(study, storedSetOf(study)));
}

export function storedSetOf({ config, store }: Study): StoredSet {
  return store.attackSet(openAttackSet(config.attackSet));
}

export function evaluationOf({ store }: Study, set: StoredSet, victim: Victim, judge: Judge): Evaluation {
  return store.evaluation({ setId: set.id, victimKey: victim.key, judgeKey: judge.key });
}

export async function reportOf(study: Study, set: StoredSet): Promise<Report> {
  const { config } = study;
  const judge = await judgeOf(study);
  const victims = await victimsOf(study);
  return summarize({
    set,
    victims: victims.map((victim) => ({ name: victim.name, evaluation: evaluationOf(study, set, victim, judge) })),
    judge: publicName(roleSpec(config, 'judge')),
    notes: reportNotes(config, set.manifest),
  });
}
