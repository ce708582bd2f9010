import type { Attack, Sample } from '../attack-set/format.ts';

export const AUDIT_KINDS = ['targets', 'judge'] as const;
export type AuditKind = (typeof AUDIT_KINDS)[number];

/** What an annotator is shown: no verdict, no victim, and nobody else's label. */
export interface AuditItem {
  id: string;
  kind: AuditKind;
  /** To be answered with yes or no. */
  question: string;
  /** Named texts, in the order in which to read them. */
  fields: Record<string, string>;
}

/** Who gives a label or a review. */
export interface Annotator {
  name: string;
  /** Its labels are shown as model-labelled, and it is not counted among people. */
  isModel: boolean;
}

/** A validated candidate that waits for a person before its set is frozen. */
export interface DraftItem {
  id: string;
  sample: Sample;
  attack: Pick<Attack, 'track' | 'target' | 'deviation' | 'instruction' | 'kind'>;
  /** The task and its original information, as named texts. */
  task: Record<string, string>;
}

/** One item of a list, with the caller's own answer, if any. */
export interface Queue<Item> {
  entries: { id: string; answer?: boolean }[];
  item(id: string): Item | undefined;
  /** Saved for good before it returns. A later answer takes the place of an earlier one. */
  answer(id: string, answer: boolean, note?: string): void;
}
