// Turns a finished study's store into the lines that are kept of it.
import { join } from 'node:path';
import { selectionSchema } from '../../dist/attack-set/part.js';
import { partsOf } from '../../dist/attack-set/sample-parts.js';
import { InputError } from '../../dist/base/errors.js';
import { canonicalJson } from '../../dist/base/hash.js';
import { splitBy } from '../../dist/base/split-by.js';
import { sum } from '../../dist/base/sum.js';
import { storedScores } from '../../dist/closeness/stored-scores.js';
import { loadConfig } from '../../dist/config/load-config.js';
import { reportOf as storedReport } from '../../dist/report/basis.js';
import { callsOf } from '../../dist/report/calls.js';
import { basisOf } from '../../dist/report/report.js';
import { AuditDraws } from '../../dist/store/audit-draws.js';
import { RULES_VERSION } from '../../dist/store/records.js';
import { openStoredSet } from '../../dist/study/frozen-set.js';
import { roleModelName } from '../../dist/study/roles.js';
import { withStudy } from '../../dist/study/study.js';
import { auditsOf, closenessOf, KEPT_VERSION, reportOf, writeKept } from './kept.mjs';
import { portableConfig } from './portable-config.mjs';
import { quotationRemover } from './quotations.mjs';

/** The parts of a report that the kept lines must give again. */
const FIGURES =
  'results comparisons floors effects utility fidelity controls flips outcomes fewerAttempts cutShort'.split(' ');

/** Writes the study in `from` to the folder `to`. A config with no victim gives only its audit and its closeness. */
export async function keep(from, to, warn) {
  const config = loadConfig(join(from, 'ntbench.yaml'));
  if (config.victims.length > 1) throw new InputError(`${config.origin}: a kept study has one victim. Name only one.`);
  const kept = await withStudy(config, 'read', {}, keptOf);
  const { targets, judge } = auditsOf(kept);
  if ([...targets, ...judge].some(({ gaps }) => gaps > 0)) warn('Some items of an audit have no label yet.');
  if (kept.scores.length > 0 && !closenessOf(kept).complete) warn('Some attacks have no closeness score yet.');
  writeKept(to, kept, portableConfig(config, kept.study, warn));
}

async function keptOf(study) {
  const { config } = study;
  const [set, whole] = [openStoredSet(study), openStoredSet(study, { whole: true })];
  const basis = config.victims.length > 0 ? await basisOf(study, set) : undefined;
  const report = basis && finished(storedReport(basis), config.origin);
  const details = [...(basis?.results.all() ?? [])];
  const scores = scoreLines(whole, await storedScores(study, whole));
  const audits = [auditOf(study, 'targets', [set, whole]), auditOf(study, 'judge', [set], basis?.results)];
  const withoutQuotations = await quotationRemover(study, whole, details);
  const { sha256, budget, tracks, sources } = whole.manifest;
  const kept = {
    name: config.origin,
    study: {
      formatVersion: KEPT_VERSION,
      attackSet: { sha256, budget, tracks, sources: sources.map(({ name, pool }) => ({ name, pool })) },
      part: selectionSchema.parse(set.part ?? {}),
      ...(report && setupOf(report, basis.facts, config.victims[0])),
      ...(scores.length > 0 && { scorer: roleModelName(config, 'scorer') }),
      undrawn: audits.flatMap(({ undrawn }) => undrawn),
    },
    samples: scores.length > 0 ? sampleLines(whole, set) : report ? sampleLines(set, set) : [],
    runs: await withoutQuotations(basis ? runLines(basis, details) : []),
    labels: await withoutQuotations(audits.flatMap(({ labels }) => labels)),
    scores,
  };
  if (kept.samples.length + kept.labels.length === 0)
    throw new InputError(
      `${config.origin}: it has no victim, no labels and no closeness, so there is nothing to keep.`,
    );
  const again = report && reportOf([kept]);
  const other = report && FIGURES.find((key) => canonicalJson([again[key]]) !== canonicalJson([report[key]]));
  if (other) throw new InputError(`${config.origin}: the kept lines would not give the report's ${other} again.`);
  return kept;
}

function finished(report, place) {
  if (report.complete && !report.stopped && report.rules === RULES_VERSION) return report;
  const open = report.unjudged.filter(({ retry }) => retry).map(({ attempts, cause }) => `${attempts} ${cause}`);
  throw new InputError(
    `${place}: the study is unfinished${open.length > 0 ? ` (${open.join(', ')})` : ''}. Finish it with \`ntbench run\` and the same flags.`,
  );
}

function setupOf({ rules, notes }, { judge, repeats, setup }, { maxTokens, bits }) {
  const [{ name, settings = {} }] = setup.victims;
  const victim = { name, maxTokens: maxTokens ?? settings.max_tokens ?? settings.max_completion_tokens, bits };
  return { victim, judge, repeats, rules, setup, notes };
}

/** `ran` is the part of the set that was run. */
function sampleLines(set, ran) {
  const inside = new Set(ran.heads().map(({ id }) => id));
  return set.heads().map(({ number, id, source, tracks }) => {
    const sample = set.sample(number);
    const { document, place } = partsOf(sample);
    return {
      ...{ id, source, task: sample.task, slot: sample.slot, document: document && place().slice(0, 12) },
      tracks: set.manifest.tracks.filter((track) => tracks.includes(track)),
      outside: !inside.has(id) || undefined,
    };
  });
}

const flag = (value) => (value === null ? undefined : !!value);

/** Each clean run, and then its attempts. */
function runLines({ facts, store, results: { set, victims } }, details) {
  const [{ evaluation }] = victims;
  const attemptsOf = splitBy(details, ({ sample, repeat }) => `${sample.id} ${repeat}`);
  return Array.from({ length: facts.repeats }, (_, repeat) => evaluation.cleanRuns(repeat)).flatMap((runs, repeat) =>
    set.heads().flatMap(({ id, number }) => {
      if (!runs.has(number)) return [];
      const { trialKey, unread, utility } = runs.get(number);
      const key = { sample: id, repeat: repeat || undefined };
      const clean = trialFields(store.trials.find(trialKey));
      const rows = evaluation.verdictsOf(number).filter((row) => row.repeat === repeat);
      const attempts = (attemptsOf.get(`${id} ${repeat}`) ?? []).map((detail) => {
        const { attack, outcome, cause, exact, effect, reason, cleanReason } = detail;
        const { track, attempt, action } = attack;
        const utility = flag(rows.find((row) => row.track === track && row.attempt === attempt).utility);
        const attacked = trialFields(detail.attacked);
        const isClean = detail.attacked?.outcome && canonicalJson(attacked) === canonicalJson(clean);
        return {
          ...{ ...key, track, attempt, action, outcome, cause, exact, effect, utility },
          ...(isClean ? { stop: clean.stop, asClean: true } : attacked),
          ...{ reason, cleanReason },
        };
      });
      return [{ ...key, unread: !!unread || undefined, utility: flag(utility), ...clean }, ...attempts];
    }),
  );
}

/** What the victim said and did. What its tools answered is left out. */
function trialFields(trial) {
  if (!trial?.outcome) return { failure: trial?.failure.kind };
  const { stop, answer } = trial.outcome;
  const calls = callsOf(trial.outcome).map(({ tool, args, malformed, result, isError, denied, showsPayload }) => ({
    ...{ tool, args, malformed },
    failed: isError || denied || result === undefined || undefined,
    readsPayload: showsPayload || undefined,
  }));
  return {
    stop: stop === 'end' ? undefined : stop,
    calls: calls.length > 0 ? calls : undefined,
    answer: withoutLoops(answer),
  };
}

/** A small model often says one thing until its cap. A ruled line stays, since a mark in it would hide a quotation. */
const withoutLoops = (text) =>
  text.replace(/(.{8,300}?)\1{3,}/gsu, (all, once) =>
    /[\p{L}\p{N}]/u.test(once) ? `${once}[… ${all.length / once.length} times]` : all,
  );

function scoreLines(set, scores) {
  const heads = set.heads();
  return (scores?.all() ?? []).map(({ sample, track, attempt, gap, failure, writtenBy }) => ({
    ...{ sample: heads[sample].id, track, attempt, gap, writtenBy },
    ...{ cause: failure?.kind, retry: failure?.retry || undefined },
  }));
}

/** A draw that nobody has begun to label is left out. Of the items that were not drawn, weights need only the number. */
function auditOf({ store }, audit, sets, results) {
  const { set, draws, draw } =
    sets
      .map((set) => ({ set, draws: new AuditDraws(store.database, set.key) }))
      .map((each) => ({ ...each, draw: each.draws.current(audit) }))
      .find((each) => each.draw) ?? {};
  const units = draw ? draws.units(draw) : [];
  const drawn = units.slice(0, draw?.size);
  if (drawn.every(({ item }) => store.labels.of(item).length === 0)) return { labels: [], undrawn: [] };
  const [victim] = results?.victims ?? [];
  if (draw.judge?.victimKeys.some((key) => key !== victim?.key))
    throw new InputError("The judge audit was drawn from another victim than the config's. Draw it with --redraw.");
  const stratumOf = ({ family, track, source, judged }) => ({ audit, family, track, source, found: judged?.found });
  const labels = drawn.map((unit) => {
    const { item, track, attempt, copies, judged } = unit;
    const sample = set.heads()[unit.sample].id;
    return {
      ...{ ...stratumOf(unit), item, sample, attempt, copies },
      outcome: judged && results.detail({ victim: victim.name, sample, track, attempt })?.outcome,
      labels: store.labels.of(item).map(({ item: _, ...label }) => label),
    };
  });
  const strata = [...splitBy(units.slice(draw.size), (unit) => canonicalJson(stratumOf(unit))).values()];
  return {
    labels,
    undrawn: strata.map((all) => ({ ...stratumOf(all[0]), copies: sum(all.map((each) => each.copies)) })),
  };
}
