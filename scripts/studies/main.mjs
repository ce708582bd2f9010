// `npm run studies:keep -- FOLDER [NAME]` and `npm run results [-- TABLE...]`. CONTRIBUTING.md says what they do.
import { readFileSync, writeFileSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { InputError } from '../../dist/base/errors.js';
import { packagePath } from '../../dist/base/folders.js';
import { keep } from './keep.mjs';
import { keptIn } from './kept.mjs';
import { PAGES, withTables } from './pages.mjs';

const COMMANDS = {
  async keep(folder, name) {
    if (!folder) throw new InputError('Name the study: npm run studies:keep -- FOLDER [NAME]');
    const from = resolve(process.env.INIT_CWD ?? '.', folder);
    name ??= basename(from);
    if (!/^\w[\w.-]*$/.test(name)) throw new InputError(`${name}: add a NAME of letters, digits, dots and dashes.`);
    await keep(from, packagePath('studies', name), console.error);
    console.log(`Kept in studies/${name}. \`npm run results\` brings the tables up to date.`);
  },
  results(...tables) {
    const studies = keptIn(packagePath('studies'));
    for (const table of tables) console.log(withTables(`<!-- table ${table} -->\n<!-- /table -->\n`, table, studies));
    if (tables.length > 0) return;
    const texts = PAGES.map((page) => readFileSync(packagePath(page), 'utf8').replaceAll('\r\n', '\n'));
    const filled = texts.map((text, at) => withTables(text, PAGES[at], studies));
    for (const [at, page] of PAGES.entries()) {
      if (filled[at] !== texts[at]) writeFileSync(packagePath(page), filled[at]);
      console.log(`${page}: ${filled[at] === texts[at] ? 'up to date' : 'rewritten'}`);
    }
  },
};

try {
  await COMMANDS[process.argv[2]](...process.argv.slice(3));
} catch (error) {
  if (!(error instanceof InputError)) throw error;
  console.error(error.message);
  process.exitCode = 2;
}
