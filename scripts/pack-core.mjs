// Packs a frozen set as the core set, and prints the tables of its data card. Build the package first.
//   node scripts/pack-core.mjs FROZEN_FOLDER [TO]    packs it, if it joins again to the same bytes
//   node scripts/pack-core.mjs                       only prints the tables, from the packed files alone
import { readPacked } from '../dist/attack-set/packed/format.js';
import { packedSummary } from '../dist/attack-set/packed/summary.js';
import { InputError } from '../dist/base/errors.js';
import { packagePath } from '../dist/base/folders.js';
import { packAttackSet } from '../dist/build/pack.js';

const [from, to = packagePath('data', 'core')] = process.argv.slice(2);
try {
  if (from) await packAttackSet(from, to, { onEvent: ({ message }) => message && console.error(message) });
  console.log(packedSummary(readPacked(to)));
} catch (error) {
  if (!(error instanceof InputError)) throw error;
  console.error(error.message);
  process.exitCode = 2;
}
