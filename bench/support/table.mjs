import { availableParallelism, cpus } from 'node:os';

export const rounded = (value, digits = 0) => Number(value.toFixed(digits));

/** The columns that every measured command has. */
export function usageColumns({ wall, cpu, peak, load }, calls) {
  return {
    calls,
    'wall s': rounded(wall, 2),
    'CPU s': rounded(cpu, 2),
    ...(calls > 0 && { 'CPU ms a call': rounded((cpu * 1000) / calls, 2) }),
    'peak MiB': rounded(peak),
    load: rounded(load, 1),
  };
}

export function printTable(title, rows) {
  console.log(`${title}. Node ${process.versions.node}, ${availableParallelism()} cores of ${cpus()[0].model}.`);
  console.table(rows);
}
