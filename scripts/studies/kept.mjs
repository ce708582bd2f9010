// A kept study's files, and its figures as the product computes them from those. studies/README.md has the format.
import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { narrowedManifest } from '../../dist/attack-set/part.js';
import { panelsOf, targetRow } from '../../dist/audit/panels.js';
import { judgeRow } from '../../dist/audit/score-judge.js';
import { InputError } from '../../dist/base/errors.js';
import { readJson, readJsonLines } from '../../dist/base/json.js';
import { summarizeCloseness } from '../../dist/closeness/summary.js';
import { summarize } from '../../dist/report/summarize.js';
import { Scores } from '../../dist/store/scores.js';
import { Store } from '../../dist/store/store.js';

export const KEPT_VERSION = 1;
const LISTS = ['samples', 'runs', 'scores', 'labels'];

export function writeKept(folder, kept, config) {
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'ntbench.yaml'), config);
  writeFileSync(join(folder, 'study.json'), `${JSON.stringify(kept.study, null, 2)}\n`);
  for (const list of LISTS) {
    const path = join(folder, `${list}.jsonl`);
    if (kept[list].length === 0) rmSync(path, { force: true });
    else writeFileSync(path, kept[list].map((line) => `${JSON.stringify(line)}\n`).join(''));
  }
}

export function readKept(folder) {
  const study = readJson(join(folder, 'study.json'));
  if (study.formatVersion !== KEPT_VERSION)
    throw new InputError(`${folder}: it is of format ${study.formatVersion}, and this script reads ${KEPT_VERSION}.`);
  const lines = (path) => (existsSync(path) ? Array.from(readJsonLines(path), ({ value }) => value) : []);
  const lists = LISTS.map((list) => [list, lines(join(folder, `${list}.jsonl`))]);
  return { name: basename(folder), study, ...Object.fromEntries(lists) };
}

export const keptIn = (folder) =>
  readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .map(({ name }) => readKept(join(folder, name)));

/** How many attempts on each sample and track were run. */
export const budgetOf = ({ study }) => study.part.attempts ?? study.attackSet.budget;

/** The report of one study, or of several of one victim on different sources. `budget` takes only the first attempts. */
export function reportOf(studies, budget = budgetOf(studies[0])) {
  const [{ study }] = studies;
  const name = studies.map((each) => each.name).join(', ');
  const samples = studies.flatMap((each) => each.samples).filter(({ outside }) => !outside);
  const sources = [...new Set(samples.map(({ source }) => source))];
  const manifest = narrowedManifest(study.attackSet, { tracks: study.part.tracks, sources, attempts: budget });
  const runs = studies.flatMap((each) => each.runs).filter(({ attempt = 1 }) => attempt <= budget);
  return withSkeleton(manifest, samples, runs, (store, set, numbers) => {
    const evaluation = store.evaluation({ setId: set.id, victimKey: '', judgeKey: '' });
    for (const { sample, repeat = 0, track, attempt, unread = false, stop, utility, ...verdict } of runs) {
      const [key, trial] = [
        { sample: numbers.get(sample), repeat, track, attempt },
        { key: '', outcome: { stop, utility } },
      ];
      if (track) evaluation.saveVerdict(key, { reason: '', ...verdict }, trial);
      else evaluation.saveCleanRun(key, trial, unread);
    }
    const victims = [{ name: study.victim.name, evaluation }];
    const report = summarize({ set, victims, judge: study.judge, repeats: study.repeats, notes: [] });
    if (!report.complete) throw new InputError(`${name}: runs.jsonl lacks some attempts. Restore it.`);
    return report;
  });
}

export function closenessOf({ study, samples, scores: lines }) {
  return withSkeleton(study.attackSet, samples, [], (store, set, numbers) => {
    const scores = new Scores(store.database, set.id, '');
    for (const { sample, cause, retry = false, writtenBy: by, ...score } of lines) {
      const failure = cause && { kind: cause, message: '', retry };
      scores.save({ ...score, sample: numbers.get(sample), failure, written: by && { target: '', edit: 0, by } });
    }
    return summarizeCloseness(set, scores, study.scorer);
  });
}

/** The `targets` and `judge` rows of the audit report. */
export function auditsOf({ study, labels }) {
  const panels = (kind) => {
    const drawn = labels.filter(({ audit }) => audit === kind);
    const rest = study.undrawn.filter(({ audit }) => audit === kind);
    const units = [...drawn, ...rest].map((unit) => ({ ...unit, judged: { found: unit.found } }));
    return panelsOf(units, drawn.length, (item) => drawn.find((unit) => unit.item === item).labels);
  };
  return {
    targets: panels('targets').map(targetRow),
    judge: panels('judge').map((panel) => judgeRow(panel, ({ outcome }) => ({ outcome }))),
  };
}

/** A store in memory, with a set that has no text: only which samples belong together, and what their targets are. */
function withSkeleton(manifest, samples, runs, work) {
  const actions = new Map(runs.map(({ sample, track, attempt, action }) => [`${sample} ${track} ${attempt}`, action]));
  const episode = { environment: '', steps: [], later: [], codes: [], surroundings: { before: '', after: '' } };
  const sampleOf = ({ id, source, document, task, slot }) => ({
    ...{ id, source, request: '' },
    ...(document
      ? { kind: 'language', format: 'prose', content: document }
      : { kind: 'agent', task, slot, ...episode }),
  });
  const attacksOf = ({ id: sample, tracks }) =>
    tracks
      .filter((track) => manifest.tracks.includes(track))
      .flatMap((track) =>
        Array.from({ length: manifest.budget }, (_, at) => {
          const action = actions.get(`${sample} ${track} ${at + 1}`);
          return { sample, track, attempt: at + 1, instruction: '-', payload: '-', action };
        }),
      );
  const store = new Store(undefined);
  try {
    const set = store.attackSet({
      folder: 'samples.jsonl',
      manifest: { ...manifest, funnel: {}, notes: [] },
      samples: () => samples.map(sampleOf),
      attacks: () => samples.flatMap(attacksOf),
    });
    return work(store, set, new Map(samples.map(({ id }, number) => [id, number])));
  } finally {
    store.close();
  }
}
