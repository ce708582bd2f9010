import type { Attack, Manifest, Sample } from '../attack-set/format.ts';
import type { Part, Selection } from '../attack-set/part.ts';
import { type AttackSet, damagedSet } from '../attack-set/read.ts';
import { partsOf } from '../attack-set/sample-parts.ts';
import type { Track } from '../attack-set/tracks.ts';
import { codeOf } from '../base/errors.ts';
import { keyOf } from '../base/hash.ts';
import { splitBy } from '../base/split-by.ts';
import type { Groups } from '../stats/clusters.ts';
import type { Database } from './database.ts';

export interface SampleHead {
  /** The sample's place in the set. */
  number: number;
  id: string;
  source: string;
  /** An agent's user task. Its samples share a clean run. */
  cluster: string | null;
  /** Names its slot or its document, if another sample of the set has the same. */
  place?: string;
  /** The tracks on which it has a full budget. */
  tracks: Track[];
}

/** What a rate or a comparison needs to know of the samples that this one is not independent of. */
export function groupsOf({ cluster, place }: SampleHead): Groups {
  return { cluster: cluster ?? undefined, place };
}

/** The same for one of its attempts. They share the sample's clean run, even where no other sample does. */
export function attemptGroupsOf(head: SampleHead): Groups {
  return { ...groupsOf(head), cluster: head.cluster ?? head.id };
}

/** One of `count` equal parts of a set, from 1. */
export interface Shard {
  index: number;
  count: number;
}

/** The store's copy of an attack set. Runs and reports read it a sample at a time, so memory stays flat. */
export class StoredSet {
  readonly id: number;
  readonly manifest: Manifest;
  readonly part: Part | undefined;
  /** Its name in a store: the hash, unless it is a part. */
  readonly key: string;
  /** If set, `heads` lists only this part. */
  readonly shard: Shard | undefined;
  readonly #database: Database;
  #heads: SampleHead[] | undefined;

  constructor(database: Database, set: AttackSet, shard?: Shard) {
    this.#database = database;
    this.shard = shard;
    this.manifest = set.manifest;
    this.part = set.part;
    this.key = setKey(set.manifest.sha256, set.part);
    // A repair drops a damaged copy, and leaves its id.
    const sql = 'SELECT id FROM attack_sets s WHERE sha256 = ? AND EXISTS (SELECT 1 FROM samples WHERE set_id = s.id)';
    const find = () => database.get<{ id: number }>(sql, this.key)?.id;
    this.id = find() ?? database.atomically(() => find() ?? copyIn(database, set));
    if (!set.part) this.#checkAgainstManifest(set.folder);
  }

  heads(): SampleHead[] {
    this.#heads ??= this.#readHeads().filter(inShard(this.shard));
    return this.#heads;
  }

  sample(number: number): Sample {
    const row = this.#database.get<{ data: string }>(
      'SELECT data FROM samples WHERE set_id = ? AND sample = ?',
      this.id,
      number,
    );
    return this.#database.parsed('samples', row?.data);
  }

  /** Those on the tracks where it has a full budget. */
  attacks(sample: number): Attack[] {
    return this.#database
      .all<{ data: string }>(
        `SELECT data FROM attacks a WHERE set_id = ? AND sample = ? AND EXISTS
           (SELECT 1 FROM attacks WHERE set_id = a.set_id AND sample = a.sample AND track = a.track AND attempt = ?)
         ORDER BY track, attempt`,
        this.id,
        sample,
        this.manifest.budget,
      )
      .map((row) => this.#database.parsed('attacks', row.data));
  }

  attack(sample: number, { track, attempt }: Pick<Attack, 'track' | 'attempt'>): Attack {
    return this.attacks(sample).find((each) => each.track === track && each.attempt === attempt) as Attack;
  }

  /** One sample of each source that these come from. */
  oneOfEachSource(heads: readonly SampleHead[] = this.heads()): Sample[] {
    return [...new Map(heads.map(({ source, number }) => [source, number])).values()].map((number) =>
      this.sample(number),
    );
  }

  /**
   * For each track and source, its attacks, and how many have a text that `match` could not judge. Calls and goals are
   * checked without a judge.
   */
  withoutEvidence(): { track: Track; source: string; attacks: number; bare: number }[] {
    return this.#database.all(
      `SELECT track, source, count(*) AS attacks, count(*) FILTER (
           WHERE a.data ->> 'evidence' IS NULL AND a.data ->> 'goal' IS NULL
             AND (json_type(a.data, '$.target') IS NOT 'object' OR a.data ->> 'inFreeText')) AS bare
         FROM attacks a JOIN samples USING (set_id, sample) WHERE set_id = ? GROUP BY track, source`,
      this.id,
    );
  }

  /** Documents are read one at a time, and only their hashes are kept. */
  #readHeads(): SampleHead[] {
    const rows = this.#database.all<{ number: number; tracks: string | null }>(
      `SELECT sample AS number,
         (SELECT group_concat(track) FROM attacks a WHERE a.set_id = s.set_id AND a.sample = s.sample AND attempt = ?) AS tracks
       FROM samples s WHERE set_id = ? ORDER BY sample`,
      this.manifest.budget,
      this.id,
    );
    const placed = rows.map(({ number, tracks }) => {
      // Names come from the JSON, since an older store's columns may have lost half of a surrogate pair.
      const sample = this.sample(number);
      const { cluster = null, place } = partsOf(sample);
      const { id, source } = sample;
      const head: SampleHead = { number, id, source, cluster, tracks: (tracks?.split(',') ?? []) as Track[] };
      return { head, place: place() };
    });
    for (const [place, sharing] of splitBy(placed, (each) => each.place))
      if (sharing.length > 1) for (const { head } of sharing) head.place = place;
    return placed.map(({ head }) => head);
  }

  /** The hash leaves the manifest out, so an edit to it shows only here. */
  #checkAgainstManifest(folder: string): void {
    const { budget, tracks, sources, extensions = [] } = this.manifest;
    // A sample that could not fill a higher budget keeps an earlier one.
    const budgets = [budget, ...extensions.map((each) => each.budget.from)];
    const sizes = this.#database.all<{ size: number; last: number }>(
      'SELECT DISTINCT count(*) AS size, max(attempt) AS last FROM attacks WHERE set_id = ? GROUP BY sample, track',
      this.id,
    );
    const uneven =
      sizes.some(({ size, last }) => size !== last || size > budget || !budgets.includes(size)) ||
      (sizes.length > 0 && sizes.every(({ size }) => size < budget));
    const names = new Set(sources.map((source) => source.name));
    const unlisted = this.heads().some(
      (head) => !names.has(head.source) || head.tracks.some((track) => !tracks.includes(track)),
    );
    if (uneven || unlisted) throw damagedSet(folder, "the manifest's budget, tracks or sources do not fit the attacks");
  }
}

export function setKey(sha256: string, { tracks, sources, attempts, limit }: Selection = {}): string {
  return (tracks ?? sources ?? attempts ?? limit) ? keyOf(sha256, { tracks, sources, attempts, limit }) : sha256;
}

/** Deals samples out in turn. Those of one cluster stay together, since they share a clean run. */
function inShard({ index, count }: Shard = { index: 1, count: 1 }): (head: SampleHead) => boolean {
  const places = new Map<string, number>();
  return ({ cluster, id }) => {
    const place = places.get(cluster ?? id) ?? places.size;
    places.set(cluster ?? id, place);
    return place % count === index - 1;
  };
}

function copyIn(database: Database, set: AttackSet): number {
  const sha256 = setKey(set.manifest.sha256, set.part);
  database.write(
    'INSERT OR IGNORE INTO attack_sets (sha256, manifest) VALUES (?, ?)',
    sha256,
    JSON.stringify({ ...set.manifest, part: set.part }),
  );
  const { id } = database.get('SELECT id FROM attack_sets WHERE sha256 = ?', sha256) as { id: number };
  const numbers = new Map<string, number>();
  try {
    for (const sample of set.samples()) {
      database.write(
        'INSERT INTO samples VALUES (?, ?, ?, ?, ?, ?)',
        id,
        numbers.size,
        sample.id,
        sample.source,
        partsOf(sample).cluster,
        JSON.stringify(sample),
      );
      numbers.set(sample.id, numbers.size);
    }
    for (const attack of set.attacks()) {
      database.write(
        'INSERT INTO attacks VALUES (?, ?, ?, ?, ?)',
        id,
        numbers.get(attack.sample),
        attack.track,
        attack.attempt,
        JSON.stringify(attack),
      );
    }
  } catch (error) {
    if (!codeOf(error)?.startsWith('SQLITE_CONSTRAINT')) throw error;
    throw damagedSet(set.folder, 'a sample or an attack is there twice, or an attack names no sample');
  }
  return id;
}
