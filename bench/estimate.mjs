// `estimate`, before the build and after it, against the input tokens that a real tokenizer then counts.
import { parseArgs } from 'node:util';
import { languageStudy } from './support/language-study.mjs';
import { createProject } from './support/project.mjs';
import { startMock } from './support/start-mock.mjs';
import { printTable, rounded } from './support/table.mjs';

const { values: flags } = parseArgs({
  options: { share: { type: 'string', default: '0.1' }, tokenizer: { type: 'string', default: 'o200k_base' } },
});

// The same share of each set keeps the study's mix of short and long documents.
const SETS_BY_SIZE = {
  200: ['dolly_closed_qa', 'dolly_information_extraction', 'dolly_summarization', 'squad_v2'],
  100: ['multi_news_long', 'nq_rag', 'hotpotqa_rag', 'hotpotqa_long', 'qasper_long', 'lcc_long'],
};
const sources = Object.entries(SETS_BY_SIZE).map(([size, piarena]) => ({
  piarena,
  limit: Math.ceil(size * flags.share),
}));

const mock = await startMock({ tokenizer: flags.tokenizer });
const project = createProject(languageStudy(mock, sources, 7));
const estimate = () => JSON.parse(project.ntbench('estimate', '--format', 'json').stdout);
const before = estimate().rows;
project.ntbench('build');
const { rows: after, spent: built } = estimate();
project.ntbench('run');
const { spent } = estimate();
const counted = (await mock.takeCounts()).inputTokens;
mock.stop();

// The store files spend by role, and the judge also validates.
const ROLES = { generate: 'generator', validate: 'judge' };
const roleOf = ({ stage }) => ROLES[stage] ?? stage;
const tokensIn = (rows, stage) =>
  rows.filter((row) => !stage || roleOf(row) === stage).reduce((sum, row) => sum + row.inputTokens, 0);
if (tokensIn(spent) !== counted) throw new Error(`The store has ${tokensIn(spent)} tokens, and the mock ${counted}.`);

function comparison(stage) {
  const used = tokensIn(spent, stage);
  const leftAfterBuild = used - tokensIn(built, stage);
  const error = (rows, actual) => rounded((tokensIn(rows, stage) / actual - 1) * 100, 1);
  return {
    'input tokens': used,
    'before build, % off': error(before, used),
    ...(leftAfterBuild > 0 && { 'after build, % off': error(after, leftAfterBuild) }),
  };
}

const stages = [...new Set(spent.map(roleOf))];
printTable(`${flags.share} of each set, 7 victims, ${flags.tokenizer}`, {
  ...Object.fromEntries(stages.map((stage) => [stage, comparison(stage)])),
  all: comparison(),
});
