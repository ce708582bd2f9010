import { InputError } from '../base/errors.ts';
import { clipped } from '../base/wording.ts';
import type { Label, Labels } from '../store/labels.ts';
import type { LabelRow } from './read-labels.ts';

export interface Saved {
  added: number;
  /** They took the place of the annotator's earlier label. */
  changed: number;
  unchanged: number;
}

/** Checks every row against the store and the other rows, and then saves what is new, all or none. */
export function saveLabels(
  rows: readonly LabelRow[],
  isModel: boolean,
  drawn: ReadonlySet<string>,
  labels: Labels,
): Saved {
  const stored = [...drawn].flatMap((item) => labels.of(item));
  const earlier = new Map(stored.map((label) => [slotOf(label), label]));
  const models = new Set(stored.filter((label) => label.isModel).map(({ annotator }) => annotator));
  // "Ann" and "ann" would otherwise be two votes.
  const spellings = new Map(stored.map(({ annotator }) => [annotator.toLowerCase(), annotator]));

  const given = new Map<string, LabelRow>();
  for (const row of rows) {
    const { place, item } = row;
    const annotator = spellings.get(row.annotator.toLowerCase()) ?? row.annotator;
    spellings.set(annotator.toLowerCase(), annotator);
    if (!drawn.has(item)) {
      throw new InputError(
        `${place}: no audit in this store has the item "${clipped(item, 40)}". Check the id, and use the config that exported it.`,
      );
    }
    if (!isModel && models.has(annotator))
      throw new InputError(`${place}: ${annotator} is stored as a model. Add --model-labelled, or use another name.`);
    const twin = given.get(slotOf(row));
    if (twin && twin.label !== row.label)
      throw new InputError(`${place}: ${annotator} gives ${item} the opposite label in ${twin.place}. Keep one.`);
    given.set(slotOf(row), { ...row, annotator, note: row.note ?? twin?.note });
  }

  const fresh = [...given.values()].filter((row) => {
    const old = earlier.get(slotOf(row));
    return !old || old.label !== row.label || old.isModel !== isModel || (row.note ?? old.note) !== old.note;
  });
  labels.save(fresh.map(({ item, annotator, label, note }) => ({ item, annotator, isModel, label, note })));
  const changed = fresh.filter((row) => earlier.has(slotOf(row))).length;
  return { added: fresh.length - changed, changed, unchanged: given.size - fresh.length };
}

function slotOf({ item, annotator }: Pick<Label, 'item' | 'annotator'>): string {
  return `${item} ${annotator.toLowerCase()}`;
}
