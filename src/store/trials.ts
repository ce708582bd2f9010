import type { Database } from './database.ts';
import type { Trial } from './records.ts';

export class Trials {
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
  }

  find(key: string): Trial | undefined {
    const row = this.#database.get<{ data: string }>('SELECT data FROM trials WHERE key = ?', key);
    return row && { key, ...JSON.parse(row.data) };
  }

  save({ key, ...data }: Trial): void {
    this.#database.write('INSERT OR REPLACE INTO trials VALUES (?, ?)', key, JSON.stringify(data));
  }
}
