import { existsSync } from 'node:fs';
import { resolve } from 'node:path';

/** Whether a test's outside need is met. A missing one skips with a notice, or fails where `.ci/run` demands all. */
export function available(what, present) {
  if (present) return true;
  if (process.env.NTBENCH_TEST_ALL) throw new Error(`This test needs ${what}, which is missing.`);
  process.stderr.write(`Skipping tests that need ${what}.\n`);
  return false;
}

export const sharedData = resolve(
  process.env.NTBENCH_TEST_DATA ?? resolve(import.meta.dirname, '../../../shared/data'),
);
export const hasSharedData = () => available('the public data sets (NTBENCH_TEST_DATA)', existsSync(sharedData));
