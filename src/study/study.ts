import { setMaxListeners } from 'node:events';
import { existsSync } from 'node:fs';
import { awaitsJoining } from '../attack-set/read.ts';
import { isStructured } from '../attack-set/sample-parts.ts';
import { InputError } from '../base/errors.ts';
import type { Monitor, StudyEvent } from '../base/events.ts';
import { allFinished } from '../base/pool.ts';
import { redacted } from '../base/secrets.ts';
import type { Config } from '../config/schema.ts';
import type { CapOptions } from '../models/caps.ts';
import { Models } from '../models/models.ts';
import { Prompts } from '../models/prompts/prompts.ts';
import { lockStore } from '../store/lock.ts';
import { Store } from '../store/store.ts';
import { agentKind } from '../tasks/agent/agent-kind.ts';
import { structuredKind } from '../tasks/fields/structured-kind.ts';
import type { KindOf } from '../tasks/kind.ts';
import { languageKind } from '../tasks/language/language-kind.ts';
import { Suites } from '../tasks/suites/suites.ts';
import { Indexes } from '../victims/planting/indexes.ts';

export interface StudyOptions extends CapOptions {
  onEvent?(event: StudyEvent): void;
  /** Stops new calls. Those in flight get a few seconds to arrive and be saved. */
  signal?: AbortSignal;
}

/** What every stage of one command shares. */
export interface Study {
  config: Config;
  store: Store;
  models: Models;
  prompts: Prompts;
  suites: Suites;
  /** Those of the applications that pages are planted in. */
  indexes: Indexes;
  kindOf: KindOf;
  monitor: Monitor;
  /** Stops all work, for a fault that one part met. */
  abort(error: unknown): void;
  /** Has `close` called when the command ends. */
  atEnd(close: () => Promise<void> | undefined): void;
}

/**
 * `pay` may call models, and so waits its turn at the store. `read` needs a store that exists, and `plan` makes none.
 * A packed set is joined first, unless `needsSet` is false.
 */
export async function withStudy<T>(
  config: Config,
  access: 'pay' | 'read' | 'plan',
  options: StudyOptions & { needsSet?: boolean },
  work: (study: Study) => Promise<T>,
): Promise<T> {
  const { monitor, abort } = monitorOf(options);
  const prompts = new Prompts(config.prompts);
  if (access === 'read' && !existsSync(config.store)) {
    throw new InputError(`${config.store}: there are no results here yet. Run \`ntbench run\` first.`);
  }
  if (options.needsSet !== false) await joinIfPacked(config, monitor);

  const unlock = access === 'pay' ? await lockStore(config.store, monitor) : undefined;
  const suites = new Suites(config, monitor);
  const kinds = { language: languageKind(prompts), agent: agentKind(prompts, (name) => suites.open(name)) };
  const structured = structuredKind(kinds.language);
  const kindOf: KindOf = (sample) => (isStructured(sample) ? structured : kinds[sample.kind]);
  const indexes = new Indexes(config, monitor, abort);
  let refused = false;
  const closers: (() => Promise<void> | undefined)[] = [
    () => indexes.close(),
    () => suites.close(),
    () => models?.close(refused),
  ];
  const atEnd: Study['atEnd'] = (close) => void closers.push(close);
  let store: Store | undefined;
  let models: Models | undefined;
  try {
    store = new Store(access === 'plan' && !existsSync(config.store) ? undefined : config.store);
    models = new Models(store, options, monitor, abort, config.folder);
    const result = await work({ config, store, models, prompts, suites, indexes, kindOf, monitor, abort, atEnd });
    await store.committed();
    return result;
  } catch (error) {
    refused = error instanceof InputError;
    throw error;
  } finally {
    try {
      await allFinished(closers.map(async (close) => close()));
    } finally {
      store?.close();
      unlock?.();
    }
  }
}

export async function joinIfPacked(config: Config, monitor: Monitor): Promise<void> {
  if (awaitsJoining(config.attackSet)) await (await import('./join.ts')).joinInPlace(config, monitor);
}

export function monitorOf(options: StudyOptions): Pick<Study, 'monitor' | 'abort'> {
  const failed = new AbortController();
  const signal = options.signal ? AbortSignal.any([options.signal, failed.signal]) : failed.signal;
  // Not 0: on Node 20, `fetch` throws when it reads that limit back.
  setMaxListeners(Number.POSITIVE_INFINITY, signal);
  return { monitor: { signal, emit: withoutRepeats(options.onEvent) }, abort: (error) => failed.abort(error) };
}

function withoutRepeats(onEvent: StudyOptions['onEvent']): Monitor['emit'] {
  const said = new Set<string>();
  return (event) => {
    if (event.type !== 'progress' && said.has(event.message)) return;
    if (event.type !== 'progress') said.add(event.message);
    onEvent?.(event.type === 'progress' ? event : { ...event, message: redacted(event.message) });
  };
}
