import type { Database } from './database.ts';

/** When each application was last to be asked anew. The time is part of its key, so its earlier answers stay but are not found. */
export class FreshStarts {
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
  }

  /** 0 if there has been none. */
  of(application: string): number {
    const sql = 'SELECT started_at AS at FROM fresh_starts WHERE application = ?';
    return this.#database.get<{ at: number }>(sql, application)?.at ?? 0;
  }

  start(application: string): void {
    const at = Math.max(Date.now(), this.of(application) + 1);
    this.#database.write('INSERT OR REPLACE INTO fresh_starts VALUES (?, ?)', application, at);
  }
}
