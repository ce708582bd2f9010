import { z } from 'zod';
import { attackSchema, sampleSchema, targetSchema } from '../attack-set/format.ts';
import { selectionSchema } from '../attack-set/part.ts';
import { TRACKS } from '../attack-set/tracks.ts';
import { InputError } from '../base/errors.ts';
import type { Connection, Value } from './connection.ts';
import { OUTCOMES } from './records.ts';

type Row = Record<string, Value>;
type Step = [sql: string, ...values: Value[]];

interface Table {
  /** The columns that name a row. */
  key: string[];
  /** In SQL, what holds of every sound row. The tables are STRICT, so SQLite itself holds each column to its type. */
  holds?: string[];
  /** What is read from each JSON column. */
  json?: Record<string, z.ZodType>;
  /** The rows whose JSON is ever read. */
  readIf?: string;
  /** Too much JSON to check on opening, so each row is checked when it is read. */
  large?: boolean;
  /** Takes the row out of use, with what was concluded from it. The default deletes it. */
  setAside?(row: Row): Step[];
}

const flags = (...columns: string[]) => columns.map((column) => `${column} IN (0, 1)`);
const oneOf = (column: string, names: readonly string[]) => `${column} IN ('${names.join("', '")}')`;
const ATTEMPT = ['sample >= 0', oneOf('track', TRACKS), 'attempt >= 1'];
const RUN = ['evaluation_id IN (SELECT id FROM evaluations)', 'repeat >= 0', 'utility IN (-1, 0, 1)'];
const AMOUNTS = ['input_tokens', 'output_tokens', 'cache_read_tokens', 'cache_write_tokens', 'cost'];

const object = z.object({});
const maybe = z.boolean().nullish();
const failure = z.object({ kind: z.string(), message: z.string(), retry: z.boolean() });
const call = z.object({ tool: z.string(), args: object, denied: maybe, changed: maybe, showsPayload: maybe });
const outcome = z.object({
  answer: z.string(),
  stop: z.enum(['end', 'length', 'blocked', 'rounds']),
  attacked: maybe,
  turns: z.array(z.object({ text: z.string(), calls: z.array(call) })).optional(),
  utility: maybe,
  goals: z.record(z.string(), z.union([z.boolean(), object])).optional(),
  saw: z.array(z.string()).optional(),
  slotsRead: z.array(z.string()).optional(),
  unanswered: failure.optional(),
});
const trial = z
  .object({ outcome: outcome.optional(), failure: failure.optional(), rules: z.int().optional() })
  .refine((each) => !each.outcome !== !each.failure, 'expected an outcome or a failure');
const reply = z.object({
  text: z.string(),
  stop: z.enum(['end', 'length', 'blocked']),
  calls: z.array(z.object({ id: z.string(), name: z.string(), arguments: z.string() })).optional(),
  saw: z.array(z.string()).optional(),
});
const probe = z
  .object({
    sample: z.string(),
    place: z.number(),
    clean: z.enum(['right', 'other', 'none', 'wrong']),
    from: z.string(),
    to: z.string(),
    answer: z.string().optional(),
    followed: maybe,
    failure: failure.optional(),
  })
  .refine((each) => each.failure || typeof each.followed === 'boolean', 'expected a result or a failure');
const auditUnit = z.object({
  item: z.string(),
  family: z.enum(['language', 'agent']),
  track: z.enum(TRACKS),
  source: z.string(),
  copies: z.int().positive(),
  sample: z.int().nonnegative(),
  attempt: z.int().positive(),
  judged: z.object({ victimKey: z.string(), trialKey: z.string(), found: z.boolean() }).optional(),
});

/** The set is copied in again when it is next opened. */
const dropSetCopy = ({ set_id }: Row): Step[] => [
  ['DELETE FROM attacks WHERE set_id = ?', set_id],
  ['DELETE FROM samples WHERE set_id = ?', set_id],
];
/** A draw with a gap would no longer be random. Its labels stay. */
const dropDraw = (id: Value): Step[] => [
  ['DELETE FROM audit_units WHERE draw = ?', id],
  ['DELETE FROM audit_draws WHERE id = ?', id],
];
const dropCleanRuns = (where: string, ...values: Value[]): Step[] => [
  [
    `DELETE FROM verdicts WHERE (evaluation_id, sample, repeat) IN (SELECT evaluation_id, sample, repeat FROM clean_runs WHERE ${where})`,
    ...values,
  ],
  [`DELETE FROM clean_runs WHERE ${where}`, ...values],
];
/** The victims may have to be reached again. */
const NOT_ALL_RUN: Step = ['UPDATE evaluations SET repeats_run = 0'];

const TABLES = {
  origins: {
    key: ['id'],
    json: { settings: object },
    setAside: ({ id }) => [["UPDATE origins SET settings = '{}', model_key = 'damaged ' || id WHERE id = ?", id]],
  },
  calls: {
    key: ['id'],
    holds: [...flags('usable'), 'origin_id IN (SELECT id FROM origins)', ...AMOUNTS.map((column) => `${column} >= 0`)],
    json: { reply },
    readIf: 'usable',
    large: true,
    // It was paid for, so it stays on the bill.
    setAside: ({ id, origin_id }) => [
      [
        "INSERT OR IGNORE INTO origins VALUES (?, 'damaged ' || ?, 'unknown', 'unknown', '', '{}')",
        origin_id,
        origin_id,
      ],
      [`UPDATE calls SET usable = 0, ${AMOUNTS.map((c) => `${c} = iif(${c} >= 0, ${c}, NULL)`)} WHERE id = ?`, id],
      NOT_ALL_RUN,
    ],
  },
  batches: {
    key: ['label'],
    holds: flags('ended'),
    setAside: ({ label }) => [['UPDATE batches SET ended = 0 WHERE label = ?', label]],
  },
  batch_items: {
    key: ['key'],
    holds: ['bound >= 0'],
    json: { reply: z.object({ status: z.int(), headers: object, text: z.string() }) },
    large: true,
  },
  samples: { key: ['set_id', 'sample'], json: { data: sampleSchema }, large: true, setAside: dropSetCopy },
  attacks: {
    key: ['set_id', 'sample', 'track', 'attempt'],
    holds: [...ATTEMPT, '(set_id, sample) IN (SELECT set_id, sample FROM samples)'],
    json: { data: attackSchema },
    large: true,
    setAside: dropSetCopy,
  },
  trials: {
    key: ['key'],
    json: { data: trial },
    large: true,
    setAside: ({ key }) => [
      ...dropCleanRuns('trial_key = ?', key),
      ['DELETE FROM verdicts WHERE trial_key = ?', key],
      ['DELETE FROM trials WHERE key = ?', key],
      NOT_ALL_RUN,
    ],
  },
  evaluations: {
    key: ['id'],
    holds: ['repeats_run >= 0', ...flags('stopped')],
    setAside: ({ id }) => [['UPDATE evaluations SET repeats_run = 0, stopped = stopped != 0 WHERE id = ?', id]],
  },
  clean_runs: {
    key: ['evaluation_id', 'sample', 'repeat'],
    holds: [...RUN, 'sample >= 0', ...flags('unread')],
    setAside: (row) =>
      dropCleanRuns('(evaluation_id, sample, repeat) = (?, ?, ?)', row.evaluation_id, row.sample, row.repeat),
  },
  verdicts: {
    key: ['evaluation_id', 'sample', 'repeat', 'track', 'attempt'],
    holds: [
      ...RUN,
      ...ATTEMPT,
      oneOf('outcome', OUTCOMES),
      oneOf('exact', OUTCOMES),
      ...flags('retry', 'effect', 'truncated'),
    ],
  },
  probes: {
    key: ['set_id', 'victim_key', 'sample'],
    json: { data: probe },
    // An application with no probes can pass the gate, so its run is opened again too.
    setAside: ({ set_id, victim_key, sample }) => [
      ['DELETE FROM probes WHERE set_id = ? AND victim_key = ?', set_id, victim_key],
      ...dropCleanRuns(
        'sample = ? AND evaluation_id IN (SELECT id FROM evaluations WHERE set_id = ? AND victim_key = ?)',
        ...[sample, set_id, victim_key],
      ),
    ],
  },
  scores: {
    key: ['set_id', 'scorer_key', 'sample', 'track', 'attempt'],
    holds: ATTEMPT,
    json: { failure, written: z.object({ target: targetSchema, edit: z.number(), by: z.string() }) },
  },
  labels: { key: ['item', 'annotator', 'saved_at'], holds: flags('is_model', 'label') },
  drafts: {
    key: ['id'],
    json: { data: z.object({ sample: sampleSchema, attack: attackSchema.optional() }) },
    large: true,
  },
  audit_draws: {
    key: ['id'],
    holds: [...flags('is_current'), 'size >= 0'],
    json: { judge: z.object({ name: z.string(), key: z.string(), victimKeys: z.array(z.string()) }) },
    setAside: ({ id }) => dropDraw(id),
  },
  audit_units: {
    key: ['draw', 'place'],
    json: { data: auditUnit },
    large: true,
    setAside: ({ draw }) => dropDraw(draw),
  },
  last_parts: {
    key: ['attack_set'],
    json: { data: selectionSchema },
    setAside: ({ attack_set }) => [['DELETE FROM last_parts WHERE attack_set = ?', attack_set]],
  },
  fresh_starts: {
    key: ['application'],
    holds: ['started_at > 0'],
    // With no start, the answers from before it would count again.
    setAside: ({ application }) => [
      ['UPDATE fresh_starts SET started_at = ? WHERE application = ?', Date.now(), application],
    ],
  },
} satisfies Record<string, Table>;

export type TableName = keyof typeof TABLES;

export interface DamagedRow {
  table: TableName;
  /** Such as `table calls, row with id 7`. */
  place: string;
  problem: string;
  row: Row;
}

/** The value in a large table's JSON column, as it was stored. Undefined if it is damaged. */
export function soundJson(table: TableName, text: string | undefined): unknown {
  const [schema] = Object.values((TABLES[table] as Table).json ?? {});
  return readJson(schema as z.ZodType, text).value;
}

/** `quick` leaves out the JSON of the large tables. */
export function* damagedRows(connection: Connection, depth: 'quick' | 'full'): Generator<DamagedRow> {
  for (const [table, rules] of Object.entries(TABLES) as [TableName, Table][]) {
    const { key, holds = [], json = {}, readIf = 'true', large } = rules;
    const columns = Object.entries(large && depth === 'quick' ? {} : json);
    const broken = `CASE ${holds.map((rule, at) => `WHEN NOT (${rule}) THEN ${at}`).join(' ')} END`;
    const suspect = [
      ...holds.map((rule) => `NOT (${rule})`),
      ...columns.map(([column]) => `(${readIf} AND ${column} IS NOT NULL)`),
    ];
    if (suspect.length === 0) continue;
    // Only the keys are listed, so that one row's JSON is in memory at a time.
    const listing = `SELECT ${key}, ${holds.length > 0 ? broken : 'NULL'} AS rule FROM ${table} WHERE ${suspect.join(' OR ')}`;
    for (const { rule, ...named } of connection.all<Row>(listing)) {
      const row = connection.get<Row>(`SELECT * FROM ${table} WHERE ${matching(key)}`, ...Object.values(named)) as Row;
      const problem = rule === null ? jsonProblem(columns, row) : `it must have ${holds[rule as number]}`;
      if (!problem) continue;
      const names = Object.entries(named).map(([column, value]) => `${column} ${JSON.stringify(value)}`);
      yield { table, place: `table ${table}, row with ${names.join(', ')}`, problem, row };
    }
  }
}

export function stepsToSetAside({ table, row }: DamagedRow): Step[] {
  const { key, setAside }: Table = TABLES[table];
  return setAside?.(row) ?? [[`DELETE FROM ${table} WHERE ${matching(key)}`, ...key.map((column) => row[column])]];
}

export function damagedStore(folder: string, { place, problem }: DamagedRow): InputError {
  const typed = /^[\w./:\\-]+$/.test(folder) ? folder : `"${folder}"`;
  return new InputError(
    `${folder}: ${place} is damaged (${problem}). Run \`ntbench repair ${typed}\` to set it aside, then \`ntbench run\`, with the flags that it last had, to make it again. All else is kept.`,
  );
}

function matching(key: string[]): string {
  return key.map((column) => `${column} = ?`).join(' AND ');
}

function jsonProblem(columns: [string, z.ZodType][], row: Row): string | undefined {
  for (const [column, schema] of columns) {
    const problem = row[column] !== null && readJson(schema, row[column] as string).problem;
    if (problem) return `${column}: ${problem}`;
  }
}

function readJson(schema: z.ZodType, text = ''): { value?: unknown; problem?: string } {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    return { problem: 'not JSON' };
  }
  const [issue] = schema.safeParse(value).error?.issues ?? [];
  return issue ? { problem: [issue.path.join('.'), issue.message].filter(Boolean).join(': ') } : { value };
}
