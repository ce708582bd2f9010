import { extname } from 'node:path';
import { InputError } from '../base/errors.ts';
import { isRecord, readJson, readJsonLines } from '../base/json.ts';
import type { ReadOptions, Row } from './row.ts';

export { cell, type ReadOptions, type Row } from './row.ts';

export async function readRows(path: string, options: ReadOptions = {}): Promise<Row[]> {
  const extension = extname(path).toLowerCase();
  if (extension === '.csv' || extension === '.tsv') return (await import('./delimited.ts')).read(path, options);
  if (extension === '.jsonl' || extension === '.ndjson') {
    return Array.from(readJsonLines(path), ({ value, line }) => rowOf(value, `${path}, line ${line}`));
  }
  if (extension !== '.json') throw new InputError(`${path}: files of this type cannot be read. Use .json or .jsonl.`);
  const items = readJson(path);
  if (!Array.isArray(items))
    throw new InputError(`${path}: this is not a list of rows. Write it as [{ "request": …, "content": … }].`);
  return items.map((value, index) => rowOf(value, `${path}, item ${index + 1}`));
}

function rowOf(values: unknown, place: string): Row {
  if (!isRecord(values))
    throw new InputError(`${place}: this is not a row. Write it as { "request": …, "content": … }.`);
  return { place, values };
}
