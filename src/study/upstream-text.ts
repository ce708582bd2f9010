import type { Manifest, Sample } from '../attack-set/format.ts';
import { type Parts, textsIn } from '../attack-set/packed/text.ts';
import { InputError } from '../base/errors.ts';
import type { Monitor } from '../base/events.ts';
import { canonicalJson, sha256 } from '../base/hash.ts';
import { parseConfig } from '../config/load-config.ts';
import type { Config } from '../config/schema.ts';
import { piarenaPool } from '../sources/piarena.ts';
import { sourcesOf } from '../sources/sources.ts';
import { UPSTREAM_SUITES } from '../tasks/suites/bridge/upstream-suites.ts';
import { Suites } from '../tasks/suites/suites.ts';

/** The pool of PIArena's fixed injections. A suite's pool has the suite's name. */
export const PIARENA_POOL = 'piarena';

/** What a packed set leaves out. */
export interface UpstreamText {
  /** Every sample of its sources, by id. */
  samples: Map<string, Sample>;
  /** Texts that belong to no one sample, each named `POOL:ID:HASH`: injections, and suites' goals, prompts and tools. */
  pools: Map<string, Parts>;
}

export function isUpstreamSuite(name: string): boolean {
  return Object.hasOwn(UPSTREAM_SUITES, name);
}

export function shortHash(value: unknown): string {
  return sha256(canonicalJson(value)).slice(0, 16);
}

/** Reads the sources and the pools, and fetches what is not in the cache. `place` is for messages. */
export async function readUpstream(
  { sources, pools }: { sources: Manifest['sources']; pools: readonly string[] },
  { python, place, monitor }: { python?: Config['python']; place: string; monitor: Monitor },
): Promise<UpstreamText> {
  const specs = sources.map(({ name, selection }) => {
    if (selection.piarena === name) return { piarena: name };
    if (selection.suite === name && isUpstreamSuite(name)) return { suite: name };
    throw new InputError(
      `${place}: "${name}" is neither a PIArena data set nor an upstream suite, and a packed set holds only those.`,
    );
  });
  const config = { ...parseConfig({ sources: specs }, { origin: place }), python };
  const suites = new Suites(config, monitor);
  // What a source says of its duplicates is the build's concern.
  const quiet: Monitor = { ...monitor, emit: (event) => void (event.type === 'notice' || monitor.emit(event)) };
  const upstream: UpstreamText = { samples: new Map(), pools: new Map() };
  try {
    for (const pool of pools) {
      const texts = pool === PIARENA_POOL ? await injections(monitor) : await suiteTexts(suites, pool);
      upstream.pools.set(
        pool,
        new Map(texts.map(([id, text]) => [`${pool}:${id}:${shortHash(text).slice(0, 8)}`, text])),
      );
    }
    for (const source of sourcesOf({ config, monitor: quiet, suites }))
      for (const { sample } of (await source.load()).entries) upstream.samples.set(sample.id, sample);
    return upstream;
  } finally {
    await suites.close();
  }
}

async function injections(monitor: Monitor): Promise<[string, string][]> {
  return (await piarenaPool(monitor)).map(({ instruction }, index) => [String(index), instruction]);
}

async function suiteTexts(suites: Suites, name: string): Promise<[string, string][]> {
  const { goals, systemPrompt, tools } = (await suites.open(name)).info;
  const descriptions = tools
    .flatMap((tool) => textsIn(tool, tool.name))
    .filter(([path]) => path.endsWith('.description'));
  return [
    ...goals.map(({ id, text }): [string, string] => [id, text]),
    ['systemPrompt', systemPrompt],
    ...descriptions,
  ];
}

/** A sample's texts, without those that only name it. */
export function textsOfSample(sample: Sample): Parts {
  return new Map(textsIn(sample).filter(([path]) => !/^(id|source|kind|format|environment|task|slot)$/.test(path)));
}
