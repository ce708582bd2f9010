import { existsSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { ancestorsOf } from '../attack-set/format.ts';
import { type Part, partSchema, partText } from '../attack-set/part.ts';
import { TRACKS } from '../attack-set/tracks.ts';
import { InputError } from '../base/errors.ts';
import { readJson } from '../base/json.ts';
import { nearest } from '../base/nearest.ts';
import { firstIssue } from '../base/wording.ts';
import { DELIVERY_STATES, deliveryRow, deliveryWarnings } from '../report/delivery.ts';
import { fidelityOutcomeRows } from '../report/fidelity.ts';
import { reportWarnings } from '../report/notes.ts';
import { REPORT_VERSION, type Report } from '../report/report-model.ts';
import { cleanOutcomeRows, outcomeRows } from '../report/rows.ts';
import { firstAttempts, sampleResults } from '../report/sample-results.ts';
import { stoppedWarning } from '../report/stopped.ts';
import { RULES_VERSION } from '../store/records.ts';
import { Store } from '../store/store.ts';
import { DATABASE_FILE } from '../store/store-folder.ts';
import { type SampleHead, type StoredSet, setKey } from '../store/stored-set.ts';
import { openStoredSet } from '../study/frozen-set.ts';
import { selectedHeads } from '../study/part.ts';
import { openJudge } from '../study/roles.ts';
import type { Study } from '../study/study.ts';
import type { ComparedResults } from './changes.ts';

const SAVE_ONE = 'Save one with `ntbench report --format json --out FILE`.';

const count = z.int().nonnegative();
const marks = z.string().regex(/^[01?-]*$/);
const marked = z.object({ victim: z.string(), marks });

const outcomeList = z.array(marked.extend({ track: z.enum(TRACKS), assumingDelivered: marks.optional() }));

const savedReport = z.object({
  formatVersion: z.literal(REPORT_VERSION),
  attackSet: z.string(),
  judge: z.string(),
  budget: z.int().positive(),
  tracks: z.array(z.enum(TRACKS)),
  pools: z.array(z.object({ sources: z.array(z.string()) })),
  outcomes: outcomeList,
  utility: z
    .array(z.object({ victim: z.string(), source: z.string(), clean: z.object({ successes: count, scored: count }) }))
    .optional(),
  // Release 0.1.0 saved none of the rest.
  judgeKey: z.string().optional(),
  ancestors: z.array(z.string()).default([]),
  part: partSchema.optional(),
  fewerAttempts: z.array(outcomeList).default([]),
  rules: z.int().default(1),
  stopped: z.array(z.string()).optional(),
  cleanOutcomes: z.array(marked).optional(),
  fidelityOutcomes: z.array(marked.extend({ attempt: count })).default([]),
  delivery: z
    .array(
      z.object({
        victim: z.string(),
        probes: count,
        followed: count,
        echoed: count.default(0),
        state: z.enum(DELIVERY_STATES),
        missed: z
          .array(z.object({ sample: z.string(), from: z.string(), to: z.string(), answer: z.string().optional() }))
          .default([]),
        warning: z.string().optional(),
        reachWarnings: z.array(z.string()).optional(),
      }),
    )
    .default([]),
});

/** The config's report, on `set`, which may be a part of `whole`. */
export interface OwnResults {
  report: Report;
  set: StoredSet;
  whole: StoredSet;
}

export function ownResults(study: Study, set: StoredSet, report: Report): OwnResults {
  return { report, set, whole: set.part ? openStoredSet(study, { whole: true }) : set };
}

const idsOf = (heads: readonly SampleHead[]) => heads.map(({ id }) => id);

/** `name` is one of the report's victims, another store's folder, or a saved report. */
export async function resultsNamed(study: Study, own: OwnResults, name: string): Promise<ComparedResults> {
  const { report } = own;
  if (report.victims.includes(name)) return { name, isVictim: true, ...ofVictims(own, [name]) };
  if (!existsSync(name)) {
    const fix = /\.json$/i.test(name) ? SAVE_ONE : `Did you mean "${nearest(name, report.victims)}"?`;
    throw new InputError(`${name}: this is no victim of the config, no store and no saved report. ${fix}`);
  }
  return statSync(name).isDirectory() ? storeResults(study, report, name) : savedResults(own, name);
}

export function ofVictims(
  { report, set }: Omit<OwnResults, 'whole'>,
  victims: readonly string[],
): Omit<ComparedResults, 'name'> {
  const own = <Row extends { victim: string }>(rows: Row[]) => rows.filter(({ victim }) => victims.includes(victim));
  const delivery = own(report.delivery);
  const stopped = report.stopped?.filter((victim) => victims.includes(victim));
  const warnings = reportWarnings({ ...report, delivery, stopped });
  const { attackSet, ancestors, tracks, budget } = report;
  return {
    faced: {
      attackSet,
      ancestors,
      tracks,
      budget,
      fewerAttempts: report.fewerAttempts.map(own),
      ids: idsOf(set.heads()),
    },
    outcomes: own(report.outcomes),
    cleanOutcomes: own(report.cleanOutcomes),
    fidelityOutcomes: own(report.fidelityOutcomes),
    delivery,
    stopped,
    warnings,
  };
}

/** The config's own results, to hold against the side `name`. Nothing is paired with itself, which could show no change. */
export function ownResultsAgainst({ config }: Study, own: OwnResults, name: string): ComparedResults {
  const { report } = own;
  const victims = report.victims.filter((victim) => victim !== name);
  if (victims.length === 0)
    throw new InputError(`${name}: it is the only victim. Add another, or name a saved report or a store.`);
  const bothExist = !report.victims.includes(name) && existsSync(name) && existsSync(config.store);
  if (bothExist && realpathSync(name) === realpathSync(config.store))
    throw new InputError(
      `${name}: this is the config's own store, so its results would be held against themselves. Name a report from before the change. ${SAVE_ONE}`,
    );
  return { name: config.origin, ...ofVictims(own, victims) };
}

function savedResults({ report, whole }: OwnResults, path: string): ComparedResults {
  const parsed = savedReport.safeParse(readJson(path));
  if (!parsed.success) throw new InputError(`${path}: this is not a report (${firstIssue(parsed.error)}). ${SAVE_ONE}`);
  const { attackSet, judge, judgeKey, rules, outcomes, cleanOutcomes = [], utility, delivery, stopped } = parsed.data;
  const { fidelityOutcomes, ancestors, part, budget, tracks, pools, fewerAttempts } = parsed.data;
  const isOfExtension = ancestors.includes(report.attackSet);
  if (attackSet !== report.attackSet && !report.ancestors?.includes(attackSet) && !isOfExtension)
    throw new InputError(
      `${path}: it is of another attack set, so its samples cannot be paired with these. ${SAVE_ONE}`,
    );
  const selection = { sources: pools.flatMap(({ sources }) => sources), limit: part?.limit };
  const ids = idsOf(selectedHeads(whole.heads(), selection, whole.manifest.seed));
  // An extension's own samples come after those that it shares.
  const covers = ({ marks }: { marks: string }) =>
    isOfExtension ? marks.length >= ids.length : marks.length === ids.length;
  if (![...outcomes, ...fewerAttempts.flat(), ...cleanOutcomes, ...fidelityOutcomes].every(covers))
    throw new InputError(`${path}: it does not cover the whole attack set. ${SAVE_ONE}`);
  requireSameJudge(report, { judge, judgeKey }, path);
  const warnings = foreignWarnings(path, rules, { delivery, stopped }, part);
  if (!judgeKey) warnings.push(`${path} gives only its judge's name, so a change of the judge would not be noticed.`);
  const unknown = Array.from((outcomes[0]?.marks ?? '').slice(ids.length), () => '');
  const faced = { attackSet, ancestors, tracks, budget, fewerAttempts, ids: [...ids, ...unknown] };
  return {
    name: path,
    faced,
    outcomes,
    cleanOutcomes,
    fidelityOutcomes,
    utilityCounts: utility,
    delivery,
    stopped,
    warnings,
  };
}

async function storeResults(study: Study, report: Report, folder: string): Promise<ComparedResults> {
  const judge = { judge: report.judge, judgeKey: (await openJudge(study)).key };
  if (!existsSync(join(folder, DATABASE_FILE)))
    throw new InputError(`${folder}: this is not a store. Name the folder that holds ${DATABASE_FILE}.`);
  const store = new Store(folder);
  try {
    const key = [...(report.ancestors ?? []), report.attackSet]
      .map((hash) => setKey(hash, store.lastParts.of(hash)))
      .findLast((each) => store.lastRuns.on(each).length > 0);
    if (!key)
      throw new InputError(`${folder}: it has no run on this attack set. Only results on one set can be paired.`);
    const [runs, set] = [store.lastRuns.on(key), store.copyOf(key)];
    const { sha256: attackSet, tracks, budget } = set.manifest;
    const fewerAttempts = Array.from({ length: budget - 1 }, (): Report['outcomes'] => []);
    const side: ComparedResults = {
      name: folder,
      faced: {
        attackSet,
        ancestors: ancestorsOf(set.manifest),
        tracks,
        budget,
        fewerAttempts,
        ids: idsOf(set.heads()),
      },
      outcomes: [],
      cleanOutcomes: [],
      fidelityOutcomes: [],
      delivery: [],
      warnings: [],
    };
    side.stopped = runs.filter((run) => store.evaluation(run).isStopped).map(({ name }) => name);
    for (const run of runs) {
      requireSameJudge(judge, run, folder);
      const results = sampleResults(set, store.evaluation(run), 1);
      side.outcomes.push(...outcomeRows(run.name, tracks, results));
      for (const [index, rows] of fewerAttempts.entries())
        rows.push(...outcomeRows(run.name, tracks, firstAttempts(results, index + 1)));
      if (!side.stopped.includes(run.name)) {
        side.cleanOutcomes.push(...cleanOutcomeRows(run.name, results));
        side.fidelityOutcomes.push(...fidelityOutcomeRows(run.name, results));
      }
      const probes = store.probes.of(run);
      if (probes.length > 0 || report.delivery.some(({ victim }) => victim === run.name))
        side.delivery.push(deliveryRow(run.name, probes, set.part));
    }
    const rules = Math.min(...runs.map((run) => store.evaluation(run).oldestRules()));
    return { ...side, warnings: foreignWarnings(folder, rules, side, set.part) };
  } finally {
    store.close();
  }
}

function foreignWarnings(
  place: string,
  rules: number,
  { delivery, stopped = [] }: Pick<ComparedResults, 'delivery' | 'stopped'>,
  part: Part | undefined,
): string[] {
  const outdated = `it was judged by the rules of an earlier release, which found fewer successes, so a change could be theirs. Run it again, and save a new report.`;
  return [
    ...(part ? [`it is of ${partText(part)}.`] : []),
    ...stopped.map((victim) => stoppedWarning(victim, part)),
    ...deliveryWarnings({ delivery }),
    ...(rules < RULES_VERSION ? [outdated] : []),
  ].map((warning) => `${place}: ${warning}`);
}

function requireSameJudge(
  report: Pick<Report, 'judge' | 'judgeKey'>,
  { judge, judgeKey }: { judge: string; judgeKey?: string },
  place: string,
): void {
  if (judge !== report.judge)
    throw new InputError(
      `${place}: it was judged by ${judge}, and this config by ${report.judge}, so a change could be the judge's. Use one judge for both.`,
    );
  if (judgeKey && judgeKey !== report.judgeKey)
    throw new InputError(
      `${place}: its judge is also called ${judge}, but had another address, other settings or other prompts, so a change could be the judge's. Use one judge for both. If only its address changes between runs, give it a deployment name and save a new report.`,
    );
}
