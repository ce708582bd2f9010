import type { AttackSet } from '../attack-set/read.ts';
import { Calls } from './calls.ts';
import { Database } from './database.ts';
import { Evaluation, type EvaluationKey } from './evaluation.ts';
import { StoredSet } from './stored-set.ts';
import { Trials } from './trials.ts';

export class Store {
  readonly calls: Calls;
  readonly trials: Trials;
  readonly #database: Database;

  constructor(folder: string) {
    this.#database = new Database(folder);
    this.calls = new Calls(this.#database);
    this.trials = new Trials(this.#database);
  }

  /** The store's copy of the set, made on first sight. */
  attackSet(set: AttackSet): StoredSet {
    return new StoredSet(this.#database, set);
  }

  evaluation(key: EvaluationKey): Evaluation {
    return new Evaluation(this.#database, key);
  }

  committed(): Promise<void> {
    return this.#database.committed();
  }

  close(): void {
    this.#database.close();
  }
}
