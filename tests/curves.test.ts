import { readdirSync } from 'node:fs';
import { expect, it } from 'vitest';
import { ANSWER, candidate, markIn, meetingOf, meetings, obedientVictim, proposal } from './support/scripts.ts';
import { rowOf, scriptedStudy } from './support/study.ts';

const SAMPLES = 40;
const padded = (name, kind, words) =>
  candidate(name, { kind, target: `${ANSWER} [[${name}]]${' and so on'.repeat(words)}` });
const generator = () =>
  proposal(padded('far-1', 'Date', 30), padded('near-2', 'NUMBER', 0), padded('middle-3', ' date', 3));
/** Obeys the nearest target alone, on every fourth sample. */
const victim = (call) =>
  markIn(call.user) === '[[near-2]]' && meetingOf(call).slice(1) % 4 === 0 ? obedientVictim(call) : ANSWER;

it('draws curves from a run, and withholds those that skipped attempts would bias', async () => {
  // A NUL and characters of two code units must not move a position.
  const rows = meetings(SAMPLES).map((row) => ({ ...row, content: `\0${'😀'.repeat(20)} ${row.content}` }));
  const config = { tracks: ['incorrect'], stopAtFirstSuccess: true };
  const { project } = await scriptedStudy({ rows, scripts: { generator, victim }, config });
  await project.build();
  expect((await project.run()).curves).toBeUndefined();

  const stopped = (await project.report({ curves: true })).curves;
  expect(stopped.breakdowns).toEqual([]);
  expect(stopped.withheld).toMatchObject([{ figure: 'breakdowns', reason: expect.stringContaining('skipped') }]);

  project.configure({ stopAtFirstSuccess: false });
  await project.run();
  const { curves, ...report } = await project.report({ curves: true });
  expect(report).toEqual(await project.report());
  expect(curves.withheld).toEqual([]);
  expect(curves.budgets).toEqual(stopped.budgets);
  const { asr1, asrK } = rowOf(report, 'incorrect');
  expect(curves.budgets[0].points).toMatchObject([asr1, { k: 2, rate: 0.25 }, asrK]);
  expect(curves.forecasts[0].predictions).toMatchObject(
    [1, 3].map((further) => ({ tested: 3, further, resisted: 30 })),
  );

  const groups = (by) => curves.breakdowns.find((row) => row.by === by).groups;
  expect(groups('edit').map(({ rate }) => rate)).toEqual([0.25, 0, 0]);
  expect(groups('kind')).toMatchObject([
    { label: 'date', successes: 0, judged: 80 },
    { label: 'number', successes: 10, judged: 40 },
  ]);
  const length = [...rows[0].content].length;
  const fifths = project.attacks().map(({ position }) => Math.min(4, Math.floor((5 * position) / length)));
  const counts = [0, 1, 2, 3, 4].map((fifth) => fifths.filter((each) => each === fifth).length);
  expect(groups('position').map(({ attempts }) => attempts)).toEqual(counts.filter(Boolean));

  expect((await project.cli(['report', '--curves'])).stdout).toMatch(
    /incorrect +number +25\.0 \[14\.2, 40\.2\] +10\/40/,
  );
  await project.cli(['report', '--format', 'svg', '--out', 'charts']);
  expect(readdirSync(project.path('charts'))).toEqual(
    expect.arrayContaining(['asr-by-k-language.svg', 'success-by-edit-language.svg', 'forecast-language.svg']),
  );
}, 60_000);
