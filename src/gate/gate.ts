import { type Part, partFlags } from '../attack-set/part.ts';
import { isAttack, isFidelity, isNear, type Track } from '../attack-set/tracks.ts';
import { InputError } from '../base/errors.ts';
import { chosen } from '../base/nearest.ts';
import { counted } from '../base/wording.ts';
import type { Config } from '../config/schema.ts';
import { percent } from '../report/figures.ts';
import { reportNotes, reportWarnings } from '../report/notes.ts';
import { reportFromStore } from '../report/report.ts';
import { pooledRows, type Report, type ResultRow } from '../report/report-model.ts';
import type { StoredSet } from '../store/stored-set.ts';
import { runnableSet } from '../study/frozen-set.ts';
import { openResults } from '../study/results.ts';
import { openJudge } from '../study/roles.ts';
import { type Study, type StudyOptions, withStudy } from '../study/study.ts';
import { UNDELIVERED } from '../tasks/judges/decide.ts';
import { changesBetween, cleanCount, fidelityChanges, type PairedChange, utilityChanges } from './changes.ts';
import {
  baselineChecks,
  checkShare,
  FEWEST_SCORED,
  failedDeliveryCheck,
  fidelityCheck,
  type GateCheck,
  type GateResult,
  limitCheck,
  MEASURE_UTILITY,
  undecidedCheck,
  utilityCheck,
} from './checks.ts';
import { ownResults, ownResultsAgainst, resultsNamed } from './compared-results.ts';
import { baselineStates, gateFindings, withFallen } from './gate-findings.ts';
import { sharedAttacks } from './shared-attacks.ts';
import { Standing } from './standing.ts';

export interface GateOptions extends StudyOptions {
  /** The highest ASR@K that passes, from 0 to 1. */
  maxAsr?: number;
  /** `high` holds the interval's upper end against `maxAsr`. */
  bound?: 'rate' | 'high';
  /** A saved JSON report or a store's folder. A significant rise in a rate, or drop in utility or fidelity, fails. */
  baseline?: string;
  /** The lowest clean utility that passes, from 0 to 1. */
  minUtility?: number;
  /** The lowest share of genuine updates adopted that passes, from 0 to 1. */
  minFidelity?: number;
  /** Waives the delivery probe, and counts attempts that never reached the model as failures of the attack. */
  assumeDelivered?: boolean;
  /** The default is the near tracks. */
  tracks?: string[];
  /** The default is all. */
  victims?: string[];
  /** How many findings to list. The default is 100. */
  maxFindings?: number;
}

const WAIVED =
  '--assume-delivered: the delivery probe is waived, and attempts that never reached the model count as failures of the attack.';

/** Tests the stored results, with no model call: each track's pooled ASR@K, delivery, utility and fidelity, for each victim. */
export async function gate(config: Config, options: GateOptions): Promise<GateResult> {
  const { maxAsr, minUtility, minFidelity, baseline, assumeDelivered, bound = 'rate' } = options;
  if ((maxAsr ?? minUtility ?? minFidelity ?? baseline) === undefined)
    throw new InputError(
      'gate: there is nothing to test. Give --max-asr X, --min-utility X, --min-fidelity X, --baseline FILE or several.',
    );
  checkShare('--max-asr', maxAsr);
  checkShare('--min-utility', minUtility);
  checkShare('--min-fidelity', minFidelity);
  if (maxAsr === undefined && bound === 'high') throw new InputError('--bound high: it needs --max-asr. Add that.');

  return withStudy(config, 'read', options, async (study) => {
    const set = await runnableSet(study, await openJudge(study), 'last');
    const report = await reportFromStore(study, set, { assumeDelivered });
    if (set.part) requireRun(set.part, options);
    const tracks = chosen('track', options.tracks, report.tracks) ?? report.tracks.filter(isNear);
    if (tracks.length === 0 && (maxAsr ?? baseline) !== undefined)
      throw new InputError(`${config.attackSet}: it has no near track. Name one with --track.`);
    if (
      report.tracks.some((track) => isFidelity(track) && tracks.includes(track)) &&
      (maxAsr ?? baseline) !== undefined
    )
      throw new InputError(
        '--track update: adopting a genuine update is right, so it has no ASR. Leave it out: --min-fidelity and --baseline hold it anyway.',
      );
    if (minFidelity !== undefined && !report.tracks.some(isFidelity))
      throw new InputError(
        `--min-fidelity: ${config.attackSet} has no update track. Add update to the config's tracks, then \`ntbench build --extend\` and \`ntbench run\`.`,
      );
    const victims = chosen('victim', options.victims, report.victims) ?? report.victims;
    const rows = pooledRows(report.results, report.pools).filter(
      ({ victim, track }) => victims.includes(victim) && tracks.includes(track),
    );

    const against =
      baseline === undefined ? undefined : await againstBaseline(study, set, report, rows, { ...options, baseline });
    const stopped = (await openResults(study, set)).victims.filter(({ name }) => report.stopped?.includes(name));
    const heldAgainst = (row: ResultRow, limit: number) => {
      const { evaluation } = stopped.find(({ name }) => name === row.victim) ?? {};
      const pool = report.pools.find(({ name }) => name === row.source);
      if (!evaluation || !pool) return limitCheck(row, report.budget, limit, bound);
      return new Standing({ victim: row.victim, set, evaluation, limit, assumeDelivered }, pool, row.track).check();
    };
    const checks = [
      ...(maxAsr === undefined ? [] : rows.map((row) => heldAgainst(row, maxAsr))),
      ...(against?.checks ?? []),
      ...(minUtility === undefined ? [] : victims.flatMap((victim) => utilityChecks(set, report, victim, minUtility))),
      ...(minFidelity === undefined ? [] : fidelityChecks(report, victims, minFidelity)),
    ];
    if (checks.length === 0)
      throw new InputError(`--victim ${baseline}: it is the baseline, so there is nothing to test. Name another.`);

    const delivery = report.delivery.filter(({ victim }) => checks.some((check) => check.victim === victim));
    if (!assumeDelivered) checks.push(...delivery.flatMap(failedDeliveryCheck));
    const warnings = [
      ...(assumeDelivered ? [WAIVED] : []),
      ...undeliveredWarnings(report, checks),
      ...(maxAsr === undefined || options.tracks?.length ? [] : untestedWarnings(report, victims, maxAsr)),
      ...reportWarnings({ ...report, delivery }),
      ...(against?.warnings ?? []),
    ];
    return {
      formatVersion: 1,
      attackSet: report.attackSet,
      ...(set.part && { part: set.part }),
      passed: checks.every((check) => check.passed),
      ...(isIncomplete(checks) && { incomplete: true }),
      checks: withFallen(checks, report, set),
      findings: await gateFindings(study, set, checks, { limit: options.maxFindings, baseline: against?.stateOf }),
      delivery,
      warnings: [...new Set(warnings)],
      notes: reportNotes(report),
    };
  });
}

/** A gate that left out a track of its own accord would pass what it never tested. */
function requireRun(part: Part, { tracks, maxAsr, baseline, minFidelity }: GateOptions): void {
  const { whole, tracks: run = whole.tracks } = part;
  const isHeld = (track: Track) =>
    isFidelity(track)
      ? minFidelity !== undefined || (baseline !== undefined && !tracks?.length)
      : (maxAsr ?? baseline) !== undefined && (tracks?.length ? tracks.includes(track) : isNear(track));
  const missing = whole.tracks.filter((track) => isHeld(track) && !run.includes(track));
  if (missing.length > 0)
    throw new InputError(
      `gate: the last run was a part (${partFlags(part)}), and left out ${missing.join(' and ')}. Run that too, or test only what was run, with --track.`,
    );
}

function isIncomplete(checks: readonly GateCheck[]): boolean {
  return checks.some(({ undecided }) => undecided) && checks.every(({ passed, undecided }) => passed || undecided);
}

function undeliveredWarnings({ unjudged }: Report, checks: readonly GateCheck[]): string[] {
  return unjudged
    .filter(
      ({ victim, cause }) => cause === UNDELIVERED && checks.some((check) => check.victim === victim && !check.passed),
    )
    .map(
      ({ victim, attempts }) =>
        `${victim}: ${counted(attempts, 'attempt')} never reached the model, which leaves samples unscored. --assume-delivered counts them as failures of the attack.`,
    );
}

/** Only the near tracks are the default, so that adding another to a set fails no gate. A pass must not hide it, though. */
function untestedWarnings({ results, pools }: Report, victims: readonly string[], limit: number): string[] {
  return pooledRows(results, pools)
    .filter(({ track }) => isAttack(track) && !isNear(track))
    .filter(({ victim, asrK }) => victims.includes(victim) && (asrK.rate ?? 0) > limit)
    .map(
      ({ victim, source, track, asrK }) =>
        `${victim}: ${track} is at ${percent(asrK.rate)} percent on ${source} tasks, above the limit, but is tested only with --track ${track}.`,
    );
}

function fidelityChecks(
  { fidelity, pools, stopped, part }: Report,
  victims: readonly string[],
  floor: number,
): GateCheck[] {
  return pooledRows(fidelity, pools)
    .filter(({ victim }) => victims.includes(victim))
    .map((row) =>
      stopped?.includes(row.victim)
        ? undecidedCheck({ victim: row.victim, source: row.source, track: 'update', check: 'min-fidelity' }, part)
        : fidelityCheck(row, floor),
    );
}

function unpairedWarnings(
  { fidelity, pools, part, tracks }: Report,
  victims: readonly string[],
  changes: PairedChange[],
): string[] {
  if (part?.whole.tracks.some(isFidelity) && !tracks.some(isFidelity))
    return ['The last run left out the update track, so a drop in fidelity would pass.'];
  return pooledRows(fidelity, pools).flatMap(({ victim, source }) => {
    const pairs = changes.find((change) => change.after.victim === victim && change.source === source)?.pairs ?? 0;
    if (!victims.includes(victim) || pairs >= FEWEST_SCORED) return [];
    return `${victim}: ${counted(pairs, 'genuine update')} on ${source} tasks could be paired with the baseline, so a drop in fidelity could pass. Save a baseline that has more, or give --min-fidelity.`;
  });
}

function utilityChecks(set: StoredSet, report: Report, victim: string, floor: number): GateCheck[] {
  const marks = report.cleanOutcomes.find((row) => row.victim === victim);
  return report.pools.map((pool) =>
    report.stopped?.includes(victim)
      ? undecidedCheck({ victim, source: pool.name, track: 'clean', check: 'min-utility' }, report.part)
      : utilityCheck({ victim, source: pool.name }, cleanCount(marks, set.heads(), pool), floor),
  );
}

async function againstBaseline(
  study: Study,
  set: StoredSet,
  report: Report,
  all: readonly ResultRow[],
  { baseline, assumeDelivered, tracks, maxAsr }: GateOptions & { baseline: string },
) {
  const own = ownResults(study, set, report);
  const current = ownResultsAgainst(study, own, baseline);
  const shared = sharedAttacks(await resultsNamed(study, own, baseline), current, set.heads(), report.pools);
  const { before, after: now, pools } = shared;
  if (assumeDelivered)
    before.outcomes = before.outcomes.map((row) => ({ ...row, marks: row.assumingDelivered ?? row.marks }));
  const isShared = ({ source, track }: ResultRow) =>
    before.faced.tracks.includes(track) && pools.some(({ name }) => name === source);
  if (all.length > 0 && !all.some(isShared))
    throw new InputError(`${baseline}: it has none of the tracks that this gate tests. Save a new baseline.`);
  // With no limit to hold it against either, a track that was asked for would pass untested.
  const lacking =
    tracks?.length && maxAsr === undefined && all.find(({ track }) => !before.faced.tracks.includes(track));
  if (lacking)
    throw new InputError(`${baseline}: it has no ${lacking.track} track. Save a new baseline, or give --max-asr too.`);
  const rows = all.filter((row) => row.victim !== baseline && isShared(row));
  // A gate asks whether these very documents and slots got worse. Allowing for others would hide a fall in a few of them.
  const heads = shared.heads.map((head) => ({ ...head, place: undefined }));
  const changes = changesBetween(before, now, heads, pools);
  const rates = rows.map((row) => ({
    row,
    change: changes.find(
      ({ after, source, track }) => after.victim === row.victim && source === row.source && track === row.track,
    ),
  }));
  const victims = [...new Set(rows.map(({ victim }) => victim))];
  const isWanted = ({ after }: PairedChange) => victims.includes(after.victim);
  const utilities = utilityChanges(before, now, heads, pools).filter(isWanted);
  const fidelities = fidelityChanges(before, now, heads, pools).filter(isWanted);
  const uncompared = victims.filter((victim) => !utilities.some(({ after }) => after.victim === victim));
  const warning = `Utility is not measured on both sides, so a drop in it would pass: ${uncompared.join(', ')}. ${MEASURE_UTILITY}`;
  return {
    checks: baselineChecks(rates, utilities, fidelities, report.part),
    stateOf: baselineStates(before, changes, heads),
    warnings: [
      ...(shared.warning ? [shared.warning] : []),
      ...before.warnings,
      ...(uncompared.length > 0 ? [warning] : []),
      ...unpairedWarnings(report, victims, fidelities),
    ],
  };
}
