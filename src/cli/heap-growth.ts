import { setFlagsFromString } from 'node:v8';

/**
 * Where memory is plenty, V8 lets the heap grow to four times what is live before it collects, and a study's finished
 * requests fill all of that. Only the command does this: a program that imports ntbench keeps its own settings.
 */
export function limitHeapGrowth(): void {
  setFlagsFromString('--heap-growing-percent=70');
}
