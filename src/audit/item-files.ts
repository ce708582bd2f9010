import { csvText } from '../base/csv.ts';
import type { AuditItem } from './items.ts';

export const ITEM_FILE_VERSION = 1;

/** Excel's cell holds 32,767 characters, and spills the rest over the rows below. This leaves room for escapes. */
const CELL = /.{1,16000}/gsu;

/** The columns to fill in come first, where a spreadsheet shows them. */
function recordOf({ id, question, fields }: AuditItem): Record<string, string> {
  return { id, annotator: '', label: '', note: '', question, ...fields };
}

export function itemsAsJsonLines(items: readonly AuditItem[]): string[] {
  return items.map((item) => `${JSON.stringify({ ...recordOf(item), formatVersion: ITEM_FILE_VERSION })}\n`);
}

/** A long text goes on in further columns, such as `document (2)`. */
export function itemsAsCsv(items: readonly AuditItem[]): string {
  const records = items.map((item) => new Map(Object.entries(recordOf(item)).flatMap(inCells)));
  const columns = columnsOf(records);
  const rows = records.map((record) => [...columns.map((name) => record.get(name)), String(ITEM_FILE_VERSION)]);
  return csvText([[...columns, 'formatVersion'], ...rows]);
}

function inCells([name, text]: [string, string]): [string, string][] {
  return (text.match(CELL) ?? ['']).map((piece, index) => [index === 0 ? name : `${name} (${index + 1})`, piece]);
}

/** Items differ in their fields, and each keeps its reading order. */
function columnsOf(records: readonly Map<string, string>[]): string[] {
  const columns: string[] = [];
  for (const record of records) {
    let next = 0;
    for (const name of record.keys()) {
      if (!columns.includes(name)) columns.splice(next, 0, name);
      next = columns.indexOf(name) + 1;
    }
  }
  return columns;
}
