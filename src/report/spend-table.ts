import { dollars } from '../base/wording.ts';
import type { Spend } from '../store/calls.ts';
import type { Table } from './tables.ts';

export function spendTable(title: string, rows: readonly Spend[]): Table {
  const sum = (field: 'calls' | 'inputTokens' | 'outputTokens' | 'cost') =>
    rows.reduce((total, row) => total + (row[field] ?? 0), 0);
  const counts = (...values: number[]) => values.map((value) => value.toLocaleString('en-US'));
  const unknown = rows.filter(({ cost }) => cost === null).length;
  const total =
    unknown === 0 ? dollars(sum('cost')) : unknown === rows.length ? 'unknown' : `${dollars(sum('cost'))} + unknown`;
  return {
    title,
    columns: ['Stage', 'Model', 'Calls', 'Input tokens', 'Output tokens', 'Cost'],
    labels: 2,
    rows: [
      ...rows.map((row) => [
        row.stage,
        row.model,
        ...counts(row.calls, row.inputTokens, row.outputTokens),
        row.cost === null ? 'unknown' : dollars(row.cost),
      ]),
      ['total', '', ...counts(sum('calls'), sum('inputTokens'), sum('outputTokens')), total],
    ],
  };
}
