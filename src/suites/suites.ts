import { InputError } from '../base/errors.ts';
import type { Monitor } from '../base/events.ts';
import { nearest } from '../base/nearest.ts';
import type { Config } from '../config/schema.ts';
import { UPSTREAM_SUITES, UpstreamSuites } from './bridge/upstream-suites.ts';
import type { Suite } from './suite.ts';

export const SUITE_POOLS = [...new Set(Object.values(UPSTREAM_SUITES))];

/** The suites that one command uses. Python starts only when one is opened. */
export class Suites {
  readonly #upstream: UpstreamSuites;
  readonly #opened = new Map<string, Promise<Suite>>();

  constructor(config: Config, monitor: Monitor) {
    this.#upstream = new UpstreamSuites(config.python ?? {}, monitor);
  }

  /** The pooled row that a suite counts toward. */
  poolOf(name: string, place: string): string {
    if (Object.hasOwn(UPSTREAM_SUITES, name)) return UPSTREAM_SUITES[name] as string;
    throw new InputError(
      `${place}: there is no suite "${name}". Did you mean "${nearest(name, Object.keys(UPSTREAM_SUITES))}"?`,
    );
  }

  open(name: string): Promise<Suite> {
    const suite = this.#opened.get(name) ?? this.#upstream.open(name);
    this.#opened.set(name, suite);
    return suite;
  }

  close(): Promise<void> {
    return this.#upstream.close();
  }
}
