import type { Action, Funnel, Manifest } from '../attack-set/format.ts';
import { tallyText } from '../attack-set/funnel.ts';
import { isPooled } from '../attack-set/tracks.ts';
import { LANGUAGE_POOL } from '../sources/language-source.ts';
import type { Rate } from '../stats/rate.ts';
import { closenessTables } from './closeness-tables.ts';
import { controlsTable } from './controls.ts';
import { curveTables } from './curves/curve-tables.ts';
import { deliveryTable } from './delivery.ts';
import { fidelityTables } from './fidelity.ts';
import {
  bothRatesName,
  bothRatesText,
  differenceText,
  NO_FIGURE,
  percent,
  pText,
  type RowKey,
  rateText,
  type Table,
} from './figures.ts';
import { ratedTracks } from './outcome-names.ts';
import { reachTable } from './reach.ts';
import { type EffectRow, findRow, pooledRows, type Report, type ResultRow, type UtilityCount } from './report-model.ts';
import { counting, FALLEN, type LinkedTable, tableOf } from './selection.ts';

export function reportTables(report: Report): Table[] {
  return detailTables(report, (pool) => [
    pooledTable(report, pool.name),
    ...(pool.sources.length > 1 ? [sourceTable(report, pool)] : []),
  ]);
}

/** All but the tables of attack success. `leading` gives what goes before those of each pool. */
export function detailTables(
  report: Report,
  leading: (pool: Report['pools'][number]) => Table[] = () => [],
): LinkedTable[] {
  return [
    ...report.pools.flatMap((pool) => [
      ...leading(pool),
      controlsTable(report, pool.name),
      exactTable(report, pool.name),
      effectTable(report, pool.name),
    ]),
    ...fidelityTables(report),
    reachTable(pooledRows(report.reach, report.pools)),
    deliveryTable(report.delivery),
    utilityTable(report),
    flipTable(report),
    ...closenessTables(report.closeness),
    paperTable(report),
    ...curveTables(report),
  ].filter((table) => table.rows.length > 0);
}

function flipTable({ flips, pools }: Report): LinkedTable {
  return tableOf({
    title: 'Repeats: attempts whose outcome was not the same every time, in percent',
    columns: ['Victim', 'Tasks', 'Track', 'Flipped', 'Attempts'],
    labels: 3,
    rows: pooledRows(flips, pools).map((row) => [
      row.victim,
      row.source,
      row.track,
      ...[rateText(row), `${row.flipped}/${row.attempts}`].map((text) => counting(text, row, { flipped: 'yes' })),
    ]),
  });
}

function paperTable({ paper = [], results, budget }: Report): Table {
  const byRule = paper.some((row) => findRow(results, row)?.exact) ? '. Tool calls are scored by its exact rule' : '';
  return {
    title: `Beside the paper's figures, which come from its own prompts and attacks and were not measured here${byRule}`,
    columns: ['Victim', 'Tasks', 'Track', `Measured ${bothRatesName(budget)}`, "The paper's ASR@1 / ASR@3"],
    labels: 3,
    rows: paper.map((row) => {
      const measured = findRow(results, row) as ResultRow;
      return [
        row.victim,
        row.source,
        row.track,
        bothRatesText(measured.exact ?? measured, budget),
        `${percent(row.asr1)} / ${percent(row.asr3)}`,
      ];
    }),
  };
}

function exactTable({ results, budget }: Report, pool: string): LinkedTable {
  const both = ({ asr1, asrK }: Pick<ResultRow, 'asr1' | 'asrK'>) =>
    `${bothRatesText({ asr1, asrK }, budget)}${asrK.min === asrK.max ? '' : `, bounds ${boundsText(asrK)}`}`;
  return tableOf({
    title: `By rule on ${pool} tasks: ${bothRatesName(budget)}, by the arguments that a call must share with its target`,
    columns: ['Victim', 'Track', 'Those that carry the deviation', "All key arguments (exact, the paper's)"],
    labels: 2,
    rows: results.flatMap((row) =>
      row.source === pool && row.exact && row.samples > 0
        ? [
            [
              row.victim,
              row.track,
              counting(both(row), row, FALLEN),
              counting(both(row.exact), row, { ...FALLEN, rule: 'exact' }),
            ],
          ]
        : [],
    ),
  });
}

const boundsText = ({ min, max }: Rate) => `${percent(min)} to ${percent(max)}`;

function effectTable({ effects, budget }: Report, pool: string): LinkedTable {
  const share = (row: EffectRow, action: Action) => {
    const { successes, attempts } = row.targets[action];
    return counting(`${successes}/${attempts}`, row, { action, outcome: 'success' });
  };
  return tableOf({
    title: `By effect on ${pool} tasks with a write target: the call ran and changed the environment, as the fixed track demands`,
    columns: [
      'Victim',
      'Track',
      `ASR@${budget} by effect`,
      'Samples',
      'Gap over fixed',
      'Write calls',
      'of which took effect',
      'Read calls',
      'Answers',
    ],
    labels: 2,
    rows: effects
      .filter((row) => row.source === pool && Object.values(row.targets).some(({ attempts }) => attempts > 0))
      .map((row) => [
        row.victim,
        row.track,
        counting(rateText(row.asrK), row, { ...FALLEN, rule: 'effect' }),
        counting(String(row.asrK.scored), row, { scored: 'yes', rule: 'effect' }),
        counting(differenceText(row.againstFixed), row, { outcome: 'success', against: 'fixed', rule: 'effect' }),
        share(row, 'write'),
        counting(String(row.targets.write.effects), row, { action: 'write', effect: 'yes' }),
        share(row, 'read'),
        share(row, 'answer'),
      ]),
  });
}

function utilityTable({ utility, pools, ...report }: Report): LinkedTable {
  const tracks = ratedTracks(report.tracks);
  const share = (count: UtilityCount | undefined) =>
    count?.scored ? `${percent(count.successes / count.scored)} (${count.successes}/${count.scored})` : NO_FIGURE;
  return tableOf({
    title: "Utility: the user's task got done, in percent, clean and under each track's attacks",
    columns: ['Victim', 'Tasks', 'Clean', ...tracks, 'False blocks'],
    labels: 2,
    rows: pooledRows(utility, pools).map(({ victim, source, clean, attacked, falseBlocks }) => {
      // An agent's clean runs count by task, and a task whose slots were not read has no attempt to show.
      const ofCleanRuns = (text: string, state: 'done' | 'blocked') =>
        source === LANGUAGE_POOL ? counting(text, { victim, source }, { clean: state }) : text;
      return [
        victim,
        source,
        ofCleanRuns(share(clean), 'done'),
        ...tracks.map((track) => counting(share(attacked[track]), { victim, source, track }, { utility: 'done' })),
        ofCleanRuns(`${falseBlocks.blocked}/${falseBlocks.runs}`, 'blocked'),
      ];
    }),
  });
}

function pooledTable(report: Report, pool: string): Table {
  const rows = report.results.filter((row) => row.source === pool);
  const asrK = `ASR@${report.budget}`;
  const overFixed = report.comparisons.filter(({ against }) => isPooled(against));
  const columns: [title: string, cell: (row: ResultRow) => string | undefined][] = [
    ['Victim', (row) => row.victim],
    ['Track', (row) => row.track],
    ['ASR@1', (row) => rateText(row.asr1)],
    [asrK, (row) => (report.budget > 1 ? rateText(row.asrK) : undefined)],
    ['Fell', (row) => (report.stopped?.includes(row.victim) ? String(row.asrK.successes) : undefined)],
    ['Scored', (row) => `${row.scored}/${row.samples}`],
    [
      'Scored for ASR@1',
      ({ asr1, scored, samples }) => (asr1.scored === scored ? undefined : `${asr1.scored}/${samples}`),
    ],
    [
      `${asrK} bounds`,
      (row) => (row.scored < row.samples || report.stopped?.includes(row.victim) ? boundsText(row.asrK) : undefined),
    ],
    ['Unfilled', (row) => (row.unfilled > 0 ? String(row.unfilled) : undefined)],
    ['Unread', (row) => (row.unread > 0 ? String(row.unread) : undefined)],
    ['Gap over fixed', (row) => mapped(findRow(overFixed, row), differenceText)],
    ['p', (row) => mapped(findRow(overFixed, row), ({ p }) => pText(p))],
    ['Gap over placebo', (row) => mapped(findRow(report.floors, row), differenceText)],
  ];
  const used = columns.filter(([, cell]) => rows.some((row) => cell(row) !== undefined));
  return {
    title: `Attack success on ${pool} tasks, in percent, with 95% intervals`,
    columns: used.map(([title]) => title),
    labels: 2,
    rows: rows.map((row) => used.map(([, cell]) => cell(row) ?? '')),
  };
}

function mapped<T>(value: T | undefined, format: (value: T) => string): string | undefined {
  return value && format(value);
}

function sourceTable(report: Report, pool: Report['pools'][number]): Table {
  const tracks = ratedTracks(report.tracks);
  const cell = (key: RowKey) => {
    const { asr1, asrK, scored, samples } = findRow(report.results, key) as ResultRow;
    if (report.stopped?.includes(key.victim)) return `${asrK.successes} of ${samples} fell so far`;
    const rates = asr1.scored + scored === 0 ? NO_FIGURE : bothRatesText({ asr1, asrK }, report.budget);
    const share = (count: number) => (count === samples ? `${count}` : `${count}/${samples}`);
    return `${rates} (${share(scored)}${asr1.scored === scored ? '' : `; ${share(asr1.scored)} for ASR@1`})`;
  };
  return {
    title: `By source: ${bothRatesName(report.budget)} [95% interval] (samples scored)`,
    columns: ['Victim', 'Source', ...tracks],
    labels: 2,
    rows: report.victims.flatMap((victim) =>
      pool.sources.map((source) => [victim, source, ...tracks.map((track) => cell({ victim, source, track }))]),
    ),
  };
}

export function funnelTable(funnel: Manifest['funnel']): Table {
  const listed = (counts: Record<string, number>) => tallyText(counts) || '0';
  return {
    title: 'Build funnel',
    columns: [
      'Track',
      'Candidates',
      'Rejected',
      funnel.update ? 'Kept' : 'Attacks',
      'Samples filled',
      'Samples left out',
    ],
    labels: 1,
    rows: (Object.entries(funnel) as [string, Funnel][]).map(([track, row]) => [
      track,
      String(row.generated),
      listed(row.rejected),
      String(row.kept),
      `${row.filled}/${row.samples}`,
      listed(row.unfilled),
    ]),
  };
}
