// One victim on the paper's language samples, and on ten times as many.
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { writeJsonLines } from './support/json-lines.mjs';
import { judgedAttempts, languageStudy } from './support/language-study.mjs';
import { createProject, fixedAttackSet } from './support/project.mjs';
import { startMock } from './support/start-mock.mjs';
import { printTable, usageColumns } from './support/table.mjs';

const { values: flags } = parseArgs({ options: { times: { type: 'string', default: '10' } } });

const { samples } = fixedAttackSet([{ piarena: 'paper' }], 1);
/** Each copy has a request of its own, so that it shares no call with another. */
const copyOf = (copy) =>
  samples.map(({ request, content, format }) => ({ request: `${copy}. ${request}`, content, format }));

const mock = await startMock();
for (const times of [1, Number(flags.times)]) {
  const project = createProject({ ...languageStudy(mock, [{ file: 'samples.jsonl' }], 1), fixedPool: 'piarena' });
  writeJsonLines(
    join(project.folder, 'samples.jsonl'),
    Array.from({ length: times }, (_, copy) => copyOf(copy)).flat(),
  );
  const rows = {};
  for (const command of ['build', 'run', 'report']) {
    rows[command] = usageColumns(project.ntbench(command), (await mock.takeCounts()).calls);
  }
  printTable(`${times}×, ${judgedAttempts(project.ntbench('report', '--format', 'json').stdout)} attempts`, rows);
}
mock.stop();
