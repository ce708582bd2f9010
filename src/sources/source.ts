import type { Attack, Sample, SourceRecord } from '../attack-set/format.ts';

/** An off-task injection of the fixed track. */
export type FixedInjection = Pick<Attack, 'instruction' | 'evidence' | 'goal'>;

export interface Entry {
  sample: Sample;
  /** The injection that was written for this very sample. */
  injection?: string;
}

export interface LoadedSource {
  record: SourceRecord;
  entries: Entry[];
  /** Where its fixed attacks come from. Loaded only if that track is built. */
  fixedPool(): Promise<FixedInjection[]>;
}

/** A source as the config names it, before anything is read. */
export interface Source {
  name: string;
  selection: SourceRecord['selection'];
  load(): Promise<LoadedSource>;
  /** Whether the data now differs from what a frozen set was built on. Pinned data never does. */
  hasChanged?(record: SourceRecord): Promise<boolean>;
  /** Reading it runs the user's code. */
  isCode?: boolean;
}
