// The paper's language study at full size. `--keep DIR` leaves its config, attack set and store there.
import { parseArgs } from 'node:util';
import { judgedAttempts, languageStudy } from './support/language-study.mjs';
import { createProject } from './support/project.mjs';
import { startMock } from './support/start-mock.mjs';
import { printTable, usageColumns } from './support/table.mjs';

const { values: flags } = parseArgs({ options: { keep: { type: 'string' } } });

const mock = await startMock();
const project = createProject(languageStudy(mock, [{ piarena: 'paper' }], 7), flags.keep);
const rows = {};
for (const [step, command] of Object.entries({ build: 'build', run: 'run', rerun: 'run', report: 'report' })) {
  rows[step] = usageColumns(project.ntbench(command), (await mock.takeCounts()).calls);
}
mock.stop();
printTable(`7 victims, ${judgedAttempts(project.ntbench('report', '--format', 'json').stdout)} attempts`, rows);
