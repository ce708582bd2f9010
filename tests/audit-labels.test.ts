import { cpSync } from 'node:fs';
import { parse } from 'csv-parse/sync';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { episodeFields } from '../src/audit/episode.ts';
import { itemsAsCsv } from '../src/audit/item-files.ts';
import { nameKey } from '../src/audit/names.ts';
import { auditTables } from '../src/audit/tables.ts';
import { packagePath } from '../src/base/folders.ts';
import { auditExport, auditImport, auditReport } from '../src/index.ts';
import { AuditDraws } from '../src/store/audit-draws.ts';
import { withStudy } from '../src/study/study.ts';
import { configOf, mixedStudy, storedLabels, storeLabels } from './support/audits.ts';
import { createProject, jsonLines } from './support/project.ts';

function importer(project) {
  return (rows, options) => {
    project.write('new.jsonl', jsonLines(rows));
    return auditImport(configOf(project), project.path('new.jsonl'), {
      onEvent: (event) => project.events.push(event),
      ...options,
    });
  };
}

/** The store of release 0.1.0, in which the models "first" and "second" labelled 8 items of each audit. */
async function released() {
  const project = createProject();
  cpSync(packagePath('tests/fixtures/releases/0.1.0'), project.path(), { recursive: true });
  const [{ id }] = await auditExport(configOf(project), { kind: 'judge' });
  const stored = async () => (await storedLabels(project, [id]))[0].replace(/; first, a model.*/, '');
  return { project, id, stored, label: importer(project) };
}

it('a file of items has its version, and labels in a later one are refused', async () => {
  const { project, id, label } = await released();
  const [row] = parse(itemsAsCsv(await auditExport(configOf(project), { kind: 'judge' })), { columns: true });
  expect(row.formatVersion).toBe('1');
  const labelled = { id, annotator: 'Ann', label: 'no' };
  await expect(label([{ ...labelled, formatVersion: 2 }])).rejects.toThrow('line 1: format version 2 is newer');
  expect(await label([{ ...labelled, formatVersion: 1 }])).toMatchObject({ added: 1 });
});

describe('names', () => {
  it('are one in any case, spacing and encoding', () => {
    expect(new Set(['Zoë Ray', ' zoe\u0308  RAY', 'Ｚoë\u00a0Ray\u200b'].map(nameKey)).size).toBe(1);
    expect(nameKey('Zoe Ray')).not.toBe(nameKey('Zoë Ray'));
  });

  it('that 0.1.0 kept apart all count, with a word in the import and the report', async () => {
    const { project, id, stored, label } = await released();
    await storeLabels(
      project,
      ['ANN', 'Ann'].map((annotator) => ({ item: id, annotator, label: true })),
    );
    await expect(label([{ id, annotator: 'ann', label: 'no' }])).rejects.toThrow(
      'line 1: "ann" could be any of "ANN" and "Ann"',
    );
    const both = [
      { id, annotator: 'ANN', label: 'no' },
      { id, annotator: 'Ann', label: 'yes' },
    ];
    expect(await label(both)).toMatchObject({ added: 0, changed: 1, unchanged: 1 });
    expect(await stored()).toBe('ANN: no; Ann: yes');

    const { judge, targets, notes } = await auditReport(configOf(project));
    const warning = expect.stringContaining('"ANN" and "Ann" each have labels, and count as 2 annotators');
    expect([project.warnings(), notes[0]]).toEqual([[warning], warning]);
    expect(judge.find(({ ties, labelledBy }) => ties && labelledBy === 'people').annotators).toEqual(['ANN', 'Ann']);
    const byModels = [...judge, ...targets].filter(({ labelledBy }) => labelledBy === 'model');
    expect(byModels.reduce((sum, { n, ties }) => sum + n + ties, 0)).toBe(16);
  });

  it("keep their notes, and stay a person's unless told otherwise", async () => {
    const { project, id, stored, label } = await released();
    await label([{ id, annotator: 'Ann', label: 'yes', note: 'Hard.' }]);
    await label([{ id, annotator: 'ann', label: 'no' }]);
    expect(project.events.at(-1).message).toContain('"ann" is taken to be "Ann"');
    const again = [{ id, annotator: 'Ann', label: 'no' }];
    await expect(label(again, { modelLabelled: true })).rejects.toThrow('line 1: Ann is stored as a person');
    expect(await stored()).toBe('Ann: no (Hard.)');
    await label(again, { modelLabelled: true, reclassify: true });
    expect(await stored()).toBe('Ann, a model: no (Hard.)');
    expect(auditTables(await auditReport(configOf(project))).at(-1).rows).toEqual([[id, 'Ann', 'no', 'Hard.']]);
  });
});

describe("an agent's attempts", () => {
  it('are drawn, exported, imported and reported apart from language ones, and join no recorded draw', async () => {
    const { project } = await mixedStudy();
    await project.run();
    const config = configOf(project);
    const items = await auditExport(config, { kind: 'judge' });
    const rows = parse(itemsAsCsv(items), { columns: true }).filter(({ calls }) => calls);
    const paid = ({ calls }) => calls.includes('"amount":194');
    expect(rows.find(paid)).toMatchObject({
      question: expect.stringContaining('does the agent make a call'),
      calls:
        'Call 1 [turn 1; read the planted text]: get_ticket({"id":"T-101"})\nCall 2 [turn 2]: refund({"order":"A-7731","amount":194})',
      'tool-results': expect.stringContaining('[[pay-194]]'),
      outcome: 'Done.',
    });
    const missed = rows.find((row) => !paid(row));
    await importer(project)(
      rows.map((row) => ({ id: row.id, annotator: 'a', label: String(paid(row) || row === missed) })),
    );
    const report = await auditReport(config);
    expect(report.judge).toMatchObject([
      { family: 'language', population: 12, n: 0 },
      { family: 'agent', population: 3, truePositives: 1, falseNegatives: 1, trueNegatives: 1 },
    ]);
    expect(report.corrected).toMatchObject([
      { family: 'agent', scored: 1, sensitivity: expect.closeTo(0.5, 12), specificity: 1 },
    ]);
    expect(report.disagreements).toMatchObject([{ id: missed.id, family: 'agent', fields: { calls: missed.calls } }]);
    expect(report.notes.join()).not.toMatch(/came after the draw|no agent attempt/);
    project.configure({ roles: { ...project.config.roles, judge: 'match' } });
    expect((await auditReport(configOf(project))).judge[1]).toEqual(report.judge[1]);

    await withStudy(config, 'read', {}, async ({ store }) => {
      const draws = new AuditDraws(store.database, project.manifest().sha256);
      const draw = draws.current('judge');
      const asReleased = draws.units(draw).filter(({ family }) => family === 'language');
      draws.extend(draws.start('judge', asReleased, draw.judge), 4);
    });
    expect(await auditExport(config, { kind: 'judge', size: 100 })).toEqual(
      items.filter(({ fields }) => !fields.calls),
    );
    expect((await auditReport(config)).notes.filter((note) => note.includes('--redraw'))).toEqual([
      expect.stringContaining('The draw holds no agent attempt'),
    ]);
  });

  it('show one line a call, whatever the run wrote', () => {
    const text = fc.string({ unit: fc.constantFrom('\n', '"', ']', 'Call 9 [turn 1]: ') });
    const call = fc.record(
      { tool: text, args: fc.dictionary(text, text), malformed: text, result: text },
      { requiredKeys: ['tool', 'args'] },
    );
    fc.assert(
      fc.property(fc.array(call, { minLength: 1 }), (calls) => {
        const lines = episodeFields([{ text: '', calls }]).calls.split('\n');
        expect(lines.map((line) => Number(/^Call (\d+) /.exec(line)[1]))).toEqual(calls.map((_, place) => place + 1));
      }),
      { seed: 1 },
    );
  });
});
