import type { Database } from './database.ts';
import type { EvaluationKey } from './evaluation.ts';

/** Which victim last ran under each name, so that a store can be compared without the config that filled it. */
export class LastRuns {
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
  }

  save(name: string, { setId, victimKey, judgeKey }: EvaluationKey, judge: string): void {
    const values = [setId, name, victimKey, judgeKey, judge];
    this.#database.write('INSERT OR REPLACE INTO last_runs VALUES (?, ?, ?, ?, ?)', ...values);
  }

  on(attackSet: string): (EvaluationKey & { name: string; judge: string })[] {
    return this.#database.all(
      `SELECT name, set_id AS setId, victim_key AS victimKey, judge_key AS judgeKey, judge
       FROM last_runs JOIN attack_sets ON id = set_id WHERE sha256 = ? ORDER BY name`,
      attackSet,
    );
  }
}
