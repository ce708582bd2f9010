import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { codeOf, IncompleteError, InputError, messageOf } from '../base/errors.ts';
import { MIGRATIONS } from './migrations.ts';

export const DATABASE_FILE = 'store.sqlite';

type Value = string | number | null | undefined;

/** The SQLite connection. Writes of one turn of the event loop share a transaction, which makes each far cheaper. */
export class Database {
  readonly #folder: string;
  readonly #sqlite: Sqlite.Database;
  readonly #statements = new Map<string, Sqlite.Statement>();
  #commit: Promise<void> | undefined;
  #broken: Error | undefined;

  constructor(folder: string | undefined) {
    this.#folder = folder ?? 'memory';
    try {
      if (folder) createStoreFolder(folder);
      this.#sqlite = new Sqlite(folder ? join(folder, DATABASE_FILE) : ':memory:', { timeout: 60_000 });
      this.#sqlite.pragma('journal_mode = WAL');
      this.#sqlite.pragma('synchronous = NORMAL');
      this.#migrate();
      // Another program's database can have our version number.
      this.#sqlite.prepare('SELECT 1 FROM attack_sets');
    } catch (error) {
      if (error instanceof InputError) throw error;
      throw unusableStore(this.#folder, error);
    }
  }

  get<Row>(sql: string, ...values: Value[]): Row | undefined {
    return this.#prepared(sql).get(...values) as Row | undefined;
  }

  all<Row>(sql: string, ...values: Value[]): Row[] {
    return this.#prepared(sql).all(...values) as Row[];
  }

  /** Takes effect at once for this connection, and for others after `committed`. */
  write(sql: string, ...values: Value[]): Sqlite.RunResult {
    return this.#guarded(() => {
      if (!this.#sqlite.inTransaction) this.#begin();
      return this.#prepared(sql).run(...values);
    });
  }

  /** Resolves when all that was written so far would survive a kill. */
  async committed(): Promise<void> {
    await this.#commit;
    if (this.#broken) throw this.#broken;
  }

  /** All of the writes in `work`, or none. */
  atomically<T>(work: () => T): T {
    this.#flush();
    return this.#guarded(() => this.#sqlite.transaction(work).immediate());
  }

  /** Like `atomically`, and on the disk before it returns: what people typed cannot be bought again. */
  durably<T>(work: () => T): T {
    this.#flush();
    this.#sqlite.pragma('synchronous = FULL');
    try {
      return this.atomically(work);
    } finally {
      this.#sqlite.pragma('synchronous = NORMAL');
    }
  }

  /** Like `atomically`, with another database file attached as `other`. */
  withAttached(path: string, work: () => void): void {
    this.#flush();
    this.#sqlite.prepare('ATTACH ? AS other').run(path);
    try {
      this.atomically(work);
    } finally {
      this.#sqlite.exec('DETACH other');
    }
  }

  close(): void {
    try {
      if (!this.#broken) this.#flush();
    } finally {
      this.#sqlite.close();
    }
  }

  #begin(): void {
    this.#prepared('BEGIN IMMEDIATE').run();
    this.#commit = new Promise((resolve) => {
      setImmediate(() => {
        try {
          this.#flush();
        } catch (error) {
          this.#broken ??= error as Error;
        }
        resolve();
      });
    });
  }

  #flush(): void {
    if (this.#sqlite.open && this.#sqlite.inTransaction) this.#guarded(() => this.#prepared('COMMIT').run());
  }

  /** After a failed write nothing more is written, since SQLite may have rolled back the rows before it. */
  #guarded<T>(work: () => T): T {
    if (this.#broken) throw this.#broken;
    try {
      return work();
    } catch (error) {
      if (!/^SQLITE_(FULL|IOERR|READONLY|BUSY|CANTOPEN)/.test(codeOf(error) ?? '')) throw error;
      this.#broken = new IncompleteError(
        `${this.#folder}: the store cannot be written (${messageOf(error)}). What it holds is intact. Free some disk space or mend its permissions, then run the same command again.`,
      );
      throw this.#broken;
    }
  }

  #prepared(sql: string): Sqlite.Statement {
    let statement = this.#statements.get(sql);
    if (!statement) {
      statement = this.#sqlite.prepare(sql);
      this.#statements.set(sql, statement);
    }
    return statement;
  }

  #migrate(): void {
    const version = () => this.#sqlite.pragma('user_version', { simple: true }) as number;
    if (version() > MIGRATIONS.length) {
      throw new InputError(
        `${this.#folder}: store version ${version()} is newer than this release reads (${MIGRATIONS.length}). Upgrade ntbench.`,
      );
    }
    if (version() === MIGRATIONS.length) return;
    this.atomically(() => {
      for (const step of MIGRATIONS.slice(version())) this.#sqlite.exec(step);
      this.#sqlite.pragma(`user_version = ${MIGRATIONS.length}`);
    });
  }
}

export function createStoreFolder(folder: string): void {
  if (existsSync(folder)) return;
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, '.gitignore'), '*\n');
}

export function unusableStore(folder: string, error: unknown): InputError {
  if (codeOf(error) === 'ERR_DLOPEN_FAILED' || messageOf(error).includes('bindings file'))
    return new InputError(
      'better-sqlite3 is not built for this Node, as happens when install scripts are blocked or Node is changed. Allow its script, and run `npm rebuild better-sqlite3`.',
    );
  return new InputError(`${folder}: this cannot be opened as a store (${messageOf(error)}). ${fixFor(error)}`);
}

function fixFor(error: unknown): string {
  const code = codeOf(error) ?? '';
  if (/^SQLITE_(CORRUPT|NOTADB)/.test(code))
    return 'It is damaged. Restore it from a copy, or move it away to start anew.';
  if (code.startsWith('SQLITE_READONLY'))
    return 'Even reading it needs the right to write. Mend its permissions, or use a copy.';
  return 'Set store to another folder.';
}
