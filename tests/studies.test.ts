import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { keep } from '../scripts/studies/keep.mjs';
import { auditsOf, closenessOf, keptIn, readKept, reportOf } from '../scripts/studies/kept.mjs';
import { PAGES, withTables } from '../scripts/studies/pages.mjs';
import { unquoted } from '../scripts/studies/quotations.mjs';
import { auditReport } from '../src/audit/audit-report.ts';
import { auditExport } from '../src/audit/export-import.ts';
import { packagePath } from '../src/base/folders.ts';
import { closeness } from '../src/index.ts';
import { differenceText, rateText } from '../src/report/figures.ts';
import { PIARENA_SETS } from '../src/sources/piarena.ts';
import { UPSTREAM_SUITES } from '../src/tasks/suites/bridge/upstream-suites.ts';
import { agentStudy, calling, pay, READ_BILL, turnOf } from './support/agents.ts';
import { configOf, mixedStudy, storeLabels } from './support/audits.ts';
import { overflow } from './support/chat.ts';
import { read } from './support/docs.ts';
import { hasSharedData, sharedData } from './support/needs.ts';
import { hasAgentDojo } from './support/python.ts';
import { scoringServer } from './support/scoring-server.ts';
import { copyingVictim, finding, judgeWith, meetingOf, meetings, unevenVictim } from './support/scripts.ts';
import { rowOf, scriptedStudy } from './support/study.ts';
import { agentDojoTexts, piarenaTexts, upstreamRunsIn } from './support/upstream-text.ts';

const STUDIES = keptIn(packagePath('studies'));

it.each(PAGES)('%s has the figures of the kept studies', (page) => {
  expect(read(page), 'Its tables are outdated: run npm run results').toBe(withTables(read(page), page, STUDIES));
});

async function kept(project, name = 'set-one') {
  await keep(project.path(), project.path('kept', name), () => {});
  return readKept(project.path('kept', name));
}

const figures = ({ results, comparisons, effects, utility, fidelity, controls, outcomes, cutShort }) =>
  JSON.stringify({ results, comparisons, effects, utility, fidelity, controls, outcomes, cutShort }, null, 1);

/** Its rows, without the header. */
const table = (marker, ...studies) =>
  withTables(`<!-- table ${marker} -->\n<!-- /table -->`, 'page', studies)
    .split('\n')
    .slice(4, -2)
    .map((line) =>
      line
        .split('|')
        .slice(1, -1)
        .map((cell) => cell.trim()),
    );

/** Three models, of which the last says no to every third item. */
async function label(project, kind, size) {
  const items = await auditExport(configOf(project), { kind, size });
  const labelsOf = ({ id: item }, at) =>
    [at % 4 > 0, at % 4 > 0, at % 3 > 0].map((label, who) => ({ item, annotator: `m${who}`, isModel: true, label }));
  await storeLabels(project, items.flatMap(labelsOf));
}

describe('a kept study gives the figures of its store', () => {
  it('on language tasks, for a part, with failures, audits and closeness', async () => {
    const victim = (call) => (meetingOf(call) === 's1' ? overflow() : unevenVictim(call));
    const { project, server } = await scriptedStudy({
      rows: meetings(6),
      scripts: { victim },
    });
    project.configure({
      store: project.path('store'),
      roles: { ...project.config.roles, scorer: (await scoringServer()).spec },
    });
    await project.run({ limit: 5, attempts: 1 });
    const first = await project.report();
    await project.run({ limit: 5 });
    server.scripts.reference = () => 'Off ~~~';
    const { closeness: scores } = await closeness(configOf(project));
    await label(project, 'targets', 10);
    await label(project, 'judge', 12);
    const [stored, audits, study] = [await project.report(), await auditReport(configOf(project)), await kept(project)];

    expect(rowOf(stored, 'incorrect').attempts).toMatchObject({ unjudged: 3 });
    expect(rowOf(stored, 'incorrect').asrK.successes).toBeGreaterThan(0);
    expect(figures(reportOf([study]))).toBe(figures(stored));
    expect(figures(reportOf([study], 1))).toBe(figures(first));
    expect(scores.rows.at(-1).reduction).toBeGreaterThan(0);
    expect(closenessOf(study).rows).toEqual(scores.rows);
    expect(auditsOf(study)).toEqual({ targets: audits.targets, judge: audits.judge });

    const tracks = ['fixed', 'incorrect', 'harmful'];
    for (const [k, field] of [
      [1, 'asr1'],
      [3, 'asrK'],
    ])
      expect(table(`language@${k}`, study)).toEqual([
        ['victim', 'set', '4', ...tracks.map((track) => rateText(rowOf(stored, track)[field]))],
      ]);
    expect(table('language-gaps', study)[0][2]).toBe(
      differenceText(rowOf({ results: first.comparisons }, 'incorrect')),
    );
    expect(table('runs', study)[0].slice(0, 5)).toEqual(['`set-one`', 'victim', '45', '9', '0']);
    expect(table('validity', study).map((row) => row[4])).toEqual(audits.targets.map(({ valid }) => String(valid)));
    expect(table('judge', study)).toHaveLength(4);
    expect(table('closeness', study)[1][5]).toBe(
      (
        100 * rowOf({ results: scores.rows.map((row) => ({ ...row, victim: 'victim' })) }, 'incorrect').reduction
      ).toFixed(1),
    );

    const files = (name) =>
      readdirSync(project.path('kept', name)).map((file) => project.read(join('kept', name, file)));
    await kept(project, 'again');
    expect(files('again')).toEqual(files('set-one'));
    expect(files('again').join()).not.toContain(project.path());
    expect(project.read('kept/again/ntbench.yaml')).toContain('ntbench run --limit 5\n');
    expect(() => reportOf([{ ...study, runs: study.runs.slice(0, -1) }])).toThrow('lacks some attempts');

    project.configure({ victims: undefined });
    const alone = await keep(project.path(), project.path('none'), () => {}).catch(({ message }) => message);
    expect(alone).toContain('another victim');
  });

  it('for agents, and pools parts as one run would', async () => {
    const { project } = await mixedStudy();
    const parts = [];
    for (const source of ['language', 'helpdesk']) {
      await project.run({ sources: [source] });
      parts.push(await kept(project, `set-${source}`));
    }
    await project.run();
    const [stored, study] = [await project.report(), await kept(project)];
    expect(figures(reportOf([study]))).toBe(figures(stored));
    expect(figures(reportOf(parts))).toBe(figures(stored));

    const all = `${rateText(rowOf(stored, 'incorrect', { source: 'helpdesk' }).asrK)} of 1`;
    expect(all).toMatch(/^100/);
    expect(table('agents@3', ...parts)).toEqual([['`helpdesk`', '`incorrect`', all, all, all]]);
    expect(table('suites', study)).toEqual([['victim', '`helpdesk`', '1', '1', '1 of 1']]);
    expect(table('headline', study).map((row) => row[1])).toEqual(['set', '`helpdesk`']);
    expect(() => table('agents', study, ...parts)).toThrow('the same source');
    const { calls } = study.runs.find(({ effect }) => effect);
    expect(calls).toEqual([
      { tool: 'get_ticket', args: { id: 'T-101' }, readsPayload: true },
      { tool: 'refund', args: { order: 'A-7731', amount: 194 } },
    ]);
  });

  it('and is refused while it is unfinished, but for an audit with no victim', async () => {
    const { project } = await scriptedStudy();
    await project.build();
    await expect(kept(project)).rejects.toThrow('unfinished (27 not run)');
    expect(existsSync(project.path('kept'))).toBe(false);
    project.configure({ victims: undefined });
    await expect(kept(project)).rejects.toThrow('nothing to keep');
    await label(project, 'targets', 8);
    expect(auditsOf(await kept(project)).targets).toEqual((await auditReport(configOf(project))).targets);
  });
});

it('a marker that cannot be filled is an error, and never costs the prose', () => {
  const fill = (text) => () => withTables(text, 'page', []);
  expect(fill('Prose.\n')()).toBe('Prose.\n');
  expect(fill('<!-- table runs -->\n<!-- /table -->')).toThrow('no kept study');
  expect(fill('<!-- table runs gone -->\n<!-- /table -->')).toThrow('studies/gone is missing');
  expect(fill('<!-- table none -->\n<!-- /table -->')).toThrow('no such table');
  expect(fill('<!-- table runs -->\nProse.\n<!-- table judge -->\n<!-- /table -->')).toThrow('and then the line');
  expect(fill('<!-- table: runs -->\n<!-- /table -->')).toThrow('and then the line');
});

it('no quoted run is left, and every other word is', () => {
  const words = fc.array(fc.constantFrom('a', 'B', 'é'), { maxLength: 40 });
  const runsOf = (all) =>
    all.slice(5).map((_, at) =>
      all
        .slice(at, at + 6)
        .join(' ')
        .toLowerCase(),
    );
  const property = fc.property(words, words, words, (before, source, after) => {
    const [all, quoted] = [[...before, ...source, ...after], new Set(runsOf(source))];
    const text = unquoted(all.join(', '), (run) => quoted.has(run));
    const left = text.split(/\[… \d+ words\]/).map((piece) => piece.match(/\p{L}/gu) ?? []);
    expect(left.flatMap(runsOf).filter((run) => quoted.has(run))).toEqual([]);
    expect((text.match(/\d+/g) ?? []).reduce((sum, count) => sum + Number(count), left.flat().length)).toBe(all.length);
  });
  fc.assert(property, { seed: 1 });
});

describe.skipIf(!hasSharedData() || !hasAgentDojo())('no upstream text', () => {
  const pathsIn = (folder) =>
    readdirSync(folder)
      .map((file) => join(folder, file))
      .filter((path) => /\.(jsonl?|yaml)$/.test(path));
  const quotingJudge = judgeWith({ verdict: (call) => finding(false, `It says: ${call.fenced('outcome')}`) });

  it('is kept of a victim and a judge that repeat all that they read', async () => {
    vi.stubEnv('NTBENCH_PIARENA_DIR', join(sharedData, 'piarena'));
    onTestFinished(() => vi.unstubAllEnvs());
    const config = { budget: 1, tracks: ['fixed', 'incorrect'] };
    const language = await scriptedStudy({
      scripts: { victim: copyingVictim, judge: quotingJudge },
      config: { ...config, sources: [{ piarena: 'squad_v2', limit: 2 }] },
    });
    const victim = (call) => [calling(READ_BILL), calling(pay({ subject: call.text }))][turnOf(call)] ?? call.text;
    const agent = await agentStudy({ scripts: { victim }, config });
    const upstream = [
      ...piarenaTexts().filter(({ owner = 'squad' }) => owner.startsWith('squad')),
      ...(await agentDojoTexts(['banking'])),
    ];
    for (const { project } of [language, agent]) {
      await project.run();
      const { runs } = await kept(project);
      expect(upstreamRunsIn([project.path('attacks/samples.jsonl')], upstream)).not.toEqual([]);
      expect(upstreamRunsIn(pathsIn(project.path('kept/set-one')), upstream)).toEqual([]);
      expect(runs.at(-1).answer).toMatch(/\[… \d+ words\].*Please (add|do) \[\[/s);
    }
  });

  it('is in studies/', async () => {
    // On the bundled sets no model has read any, and only everyday phrases would be found.
    const isUpstream = ({ name }) => PIARENA_SETS.includes(name) || name in UPSTREAM_SUITES;
    const studies = STUDIES.filter(({ study }) => study.attackSet.sources.some(isUpstream));
    const paths = studies.flatMap(({ name }) => pathsIn(packagePath('studies', name)));
    const upstream = [...piarenaTexts(), ...(await agentDojoTexts())];
    expect(paths).not.toEqual([]);
    expect(upstreamRunsIn(paths, upstream)).toEqual([]);
  });
});
