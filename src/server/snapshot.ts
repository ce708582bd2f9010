import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { reportOf } from '../report/basis.ts';
import { curvesOf, type GroupFinder, groupFinder } from '../report/curves/measure-curves.ts';
import { pathFrom } from '../report/findings/locate.ts';
import { basisOf, withMergeNote } from '../report/report.ts';
import type { Report } from '../report/report-model.ts';
import type { Results } from '../store/results.ts';
import type { StoredSet } from '../store/stored-set.ts';
import { contradictionNote } from '../study/frozen-set.ts';
import type { Study } from '../study/study.ts';
import { type AttemptIndex, indexAttempts } from './attempt-index.ts';
import { TextSearch } from './text-search.ts';

/** One state of the results. Each costly part is worked out when it is first asked for. */
export interface Snapshot {
  results: Results;
  /** How the config contradicts the frozen set, if it does. */
  outdated?: string;
  /** What a command needs after `-c` to open this config, from where the viewer was started. */
  configPath?: string;
  report(): Report;
  /** The report with its curves, which take longer than all the rest. */
  withCurves(): Report;
  index(): AttemptIndex;
  groups(): GroupFinder;
  search: TextSearch;
}

const victimKeys = ({ victims }: Results) => victims.map(({ key }) => key).join();

/** `timed` runs each costly part. The texts that `last` has read are kept, if they are still these results'. */
export async function takeSnapshot(study: Study, set: StoredSet, timed: Timed, last?: Snapshot): Promise<Snapshot> {
  const { config, store } = study;
  const basis = await basisOf(study, set);
  // An application gets a new key when its script changes, or when it is asked afresh.
  const kept = last?.results.set === set && victimKeys(last.results) === victimKeys(basis.results) ? last : undefined;
  const lazy = <T>(work: () => T) => {
    let value: T | undefined;
    return () => (value ??= timed(work));
  };
  const report = lazy(() => withMergeNote(reportOf(basis), study.config));
  return {
    results: basis.results,
    outdated: await contradictionNote(study, set.manifest),
    configPath: configPathOf(config),
    report,
    withCurves: lazy(() => ({ ...report(), curves: curvesOf(basis, report()) })),
    index: lazy(() => indexAttempts(store.database, basis.results, config.repeats)),
    groups: lazy(() => groupFinder(basis)),
    search: kept?.search ?? new TextSearch(store.database, basis.results),
  };
}

function configPathOf({ origin }: Study['config']): string | undefined {
  const path = pathFrom(process.cwd(), origin);
  // A config that a program made has no file.
  return path !== 'ntbench.yaml' && existsSync(origin) ? path : undefined;
}

type Timed = <T>(work: () => T) => T;

/** A stale value is read again only after this many times as long as reading it took, so a run keeps most of the CPU. */
const REST_FACTOR = 5;

/** A value that is costly to read, kept until its source has changed. */
export class Refreshed<T> {
  /** A stamp starts anew with each connection to the store, so it alone could not tell a page of a restart. */
  readonly #id = randomUUID();
  readonly #stamp: () => string;
  readonly #read: (timed: Timed) => Promise<T>;
  #current: { stamp: string; value: Promise<T> } | undefined;
  #restUntil = 0;

  /** `read` passes to `timed` the work that it leaves for later. */
  constructor(stamp: () => string, read: (timed: Timed) => Promise<T>) {
    this.#stamp = () => `${this.#id} ${stamp()}`;
    this.#read = read;
  }

  /** Names what `value` would give now, without reading it. */
  version(): string {
    return this.#current && performance.now() < this.#restUntil ? this.#current.stamp : this.#stamp();
  }

  value(): Promise<T> {
    const stamp = this.version();
    if (this.#current?.stamp !== stamp) {
      const start = performance.now();
      this.#restUntil = Number.POSITIVE_INFINITY;
      const value = this.#read((work) => this.#timed(work)).finally(() => {
        this.#restUntil = restAfter(start);
      });
      this.#current = { stamp, value };
    }
    return this.#current.value;
  }

  #timed<Part>(work: () => Part): Part {
    const start = performance.now();
    const part = work();
    this.#restUntil = Math.max(this.#restUntil, restAfter(start));
    return part;
  }
}

function restAfter(start: number): number {
  return performance.now() + REST_FACTOR * (performance.now() - start);
}
