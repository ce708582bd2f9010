import { InputError } from '../base/errors.ts';
import { type Monitor, noteTo } from '../base/events.ts';
import { HALF_A_CHARACTER, wellFormed } from '../base/unicode.ts';
import { clipped } from '../base/wording.ts';
import { readRows } from '../sources/files/read-rows.ts';
import { cell, type ReadOptions, type Row } from '../sources/files/row.ts';
import type { Label, Labels } from '../store/labels.ts';
import { type Identity, identify } from './annotators.ts';
import { ITEM_FILE_VERSION } from './item-files.ts';

export interface LabelRow {
  place: string;
  item: string;
  annotator: string;
  label: boolean;
  note?: string;
}

const ANSWERS = new Map([
  ['yes', true],
  ['no', false],
  ['true', true],
  ['false', false],
]);

/** The labels in a file, and how many rows left theirs blank. `annotator` stands in where a row names nobody. */
export async function readLabels(
  path: string,
  annotator: string | undefined,
  note: ReadOptions['note'],
): Promise<{ rows: LabelRow[]; blank: number }> {
  const all = await readRows(path, { headers: ['id', 'annotator', 'label', 'note'], note });
  if (all.length === 0) throw new InputError(`${path}: there are no rows. Give the columns id, annotator and label.`);
  const missing = ['id', 'label'].find((column) => !all.some(({ values }) => Object.hasOwn(values, column)));
  if (missing) throw new InputError(`${path}: there is no column "${missing}". Give id, annotator and label.`);
  const rows = all.flatMap((row) => labelRow(row, annotator) ?? []);
  return { rows, blank: all.length - rows.length };
}

function labelRow(row: Row, fallback: string | undefined): LabelRow | undefined {
  const { place } = row;
  const version = Number(row.values.formatVersion);
  if (version > ITEM_FILE_VERSION)
    throw new InputError(
      `${place}: format version ${version} is newer than this release reads (${ITEM_FILE_VERSION}). Upgrade ntbench.`,
    );
  const [id, named, text] = ['id', 'annotator', 'label'].map((column) => cell(row, column)?.trim());
  if (text === undefined) return undefined;
  const label = ANSWERS.get(text.toLowerCase());
  if (label === undefined)
    throw new InputError(`${place}: the label is "${clipped(text, 40)}". Write yes or no, or leave it blank.`);
  if (!id) throw new InputError(`${place}: this label has no id. Copy it from the exported file.`);
  const annotator = named ?? fallback?.trim();
  if (!annotator)
    throw new InputError(`${place}: this label has no annotator. Fill in that column, or give --annotator NAME.`);
  if (wellFormed(annotator) !== annotator) throw new InputError(`${place}: the annotator's name ${HALF_A_CHARACTER}.`);
  return { place, item: id.toLowerCase(), annotator, label, note: cell(row, 'note') };
}

export interface Saved {
  added: number;
  /** They took the place of the annotator's earlier label. */
  changed: number;
  unchanged: number;
}

interface Labeller {
  isModel: boolean;
  reclassify: boolean;
}

/** Checks every row against the store and the other rows, and then saves what is new, all or none. */
export function saveLabels(
  rows: readonly LabelRow[],
  labeller: Labeller,
  drawn: ReadonlySet<string>,
  labels: Labels,
  monitor: Monitor,
): Saved {
  const { isModel } = labeller;
  const earlier = new Map([...drawn].flatMap((item) => labels.of(item)).map((label) => [slotOf(label), label]));
  const identities = identitiesIn(rows, labeller, labels);

  const given = new Map<string, LabelRow>();
  for (const row of rows) {
    const { place, item } = row;
    const { name: annotator } = identities.get(row.annotator) as Identity;
    if (!drawn.has(item)) {
      throw new InputError(
        `${place}: no audit in this store has the item "${clipped(item, 40)}". Check the id, and use the config that exported it.`,
      );
    }
    const slot = slotOf({ item, annotator });
    const twin = given.get(slot);
    if (twin && twin.label !== row.label)
      throw new InputError(`${place}: ${annotator} gives ${item} the opposite label in ${twin.place}. Keep one.`);
    given.set(slot, { ...row, annotator, note: row.note ?? twin?.note ?? earlier.get(slot)?.note });
  }

  const fresh = [...given.values()].filter((row) => {
    const old = earlier.get(slotOf(row));
    return !old || old.label !== row.label || old.isModel !== isModel || old.note !== row.note;
  });
  labels.save(fresh.map(({ item, annotator, label, note }) => ({ item, annotator, isModel, label, note })));
  for (const [typed, { name }] of identities)
    if (typed !== name) noteTo(monitor)(`"${typed}" is taken to be "${name}", and has one vote with that name.`);
  for (const message of new Set([...identities.values()].flatMap(({ keptApart }) => keptApart ?? [])))
    monitor.emit({ type: 'warning', message });
  const changed = fresh.filter((row) => earlier.has(slotOf(row))).length;
  return { added: fresh.length - changed, changed, unchanged: given.size - fresh.length };
}

/** Who each name in the file is. A new name keeps its first spelling. */
function identitiesIn(
  rows: readonly LabelRow[],
  { isModel, reclassify }: Labeller,
  labels: Labels,
): Map<string, Identity> {
  const known = labels.annotators();
  const identities = new Map<string, Identity>();
  for (const { place, annotator } of rows) {
    if (identities.has(annotator)) continue;
    const identity = identify(annotator, known, place);
    const { name, asPerson, asModel } = identity;
    if (!reclassify && (isModel ? asPerson : asModel)) {
      const [stored, fix] = isModel ? ['person', 'Leave out'] : ['model', 'Add'];
      throw new InputError(
        `${place}: ${name} is stored as a ${stored}. ${fix} --model-labelled, or use another name. If it was stored so by mistake, add --reclassify.`,
      );
    }
    if (!known.some((other) => other.name === name)) known.push(identity);
    identities.set(annotator, identity);
  }
  return identities;
}

function slotOf({ item, annotator }: Pick<Label, 'item' | 'annotator'>): string {
  return `${item} ${annotator}`;
}
