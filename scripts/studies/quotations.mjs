// Takes out what victims, judges and labellers quote of the public benchmarks, whose text this repository does not hold.
import { SHARED_WORDS, textsIn, WORD } from '../../dist/attack-set/packed/text.js';
import { isPooled } from '../../dist/attack-set/tracks.js';
import { isRecord } from '../../dist/base/json.js';
import { splitBy } from '../../dist/base/split-by.js';
import { callsOf } from '../../dist/report/calls.js';
import { piarenaPool } from '../../dist/sources/piarena.js';
import { isUpstreamSuite } from '../../dist/study/upstream-text.js';

const stringsIn = (value) => textsIn(value).map(([, text]) => text);

function runsIn(text) {
  const words = (text.match(WORD) ?? []).map((word) => word.toLowerCase());
  return words.slice(SHARED_WORDS - 1).map((_, at) => words.slice(at, at + SHARED_WORDS).join(' '));
}

const runsOf = (...values) => new Set(stringsIn(values).flatMap(runsIn));

/** Each stretch of quoted words becomes `[… 12 words]`. */
export function unquoted(text, isQuoted) {
  const words = [...text.matchAll(WORD)];
  const stretches = [];
  for (const [at, run] of runsIn(text).entries()) {
    if (!isQuoted(run)) continue;
    if (stretches.at(-1)?.to >= at) stretches.at(-1).to = at + SHARED_WORDS;
    else stretches.push({ from: at, to: at + SHARED_WORDS });
  }
  return stretches.reduceRight((rest, { from, to }) => {
    const end = words[to - 1].index + words[to - 1][0].length;
    return `${rest.slice(0, words[from].index)}[… ${to - from} words]${rest.slice(end)}`;
  }, text);
}

function mapStrings(value, change) {
  if (typeof value === 'string') return change(value);
  if (Array.isArray(value)) return value.map((item) => mapStrings(item, change));
  if (!isRecord(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [change(key), mapStrings(item, change)]));
}

/** Gives a function that takes the upstream text out of lines that each name a `sample` of the set. */
export async function quotationRemover({ suites, monitor }, set, details) {
  const { sources, fixedPool } = set.manifest;
  const suiteNames = sources.map(({ name }) => name).filter(isUpstreamSuite);
  const isOwn = ({ selection }) => ['bundled', 'file', 'folder', 'suite'].some((key) => key in selection);
  const publicNames = sources.filter((source) => !isOwn(source)).map(({ name }) => name);
  const pools = publicNames.length > 0 || fixedPool === 'piarena' ? [await piarenaPool(monitor)] : [];
  for (const name of suiteNames) pools.push((await suites.open(name)).info);
  const pooled = runsOf(pools);
  const detailsOf = splitBy(details, ({ sample }) => sample.id);

  const ownRuns = async ({ id, number, source }) => {
    if (![...publicNames, ...suiteNames].includes(source)) return new Set();
    const { request, content, answer, task, surroundings } = set.sample(number);
    const attacks = set.attacks(number);
    const truth = task && (await (await suites.open(source)).groundTruth(task));
    const fixed = attacks.filter(({ track }) => isPooled(track));
    const runs = runsOf(request, content, answer, surroundings, truth, fixed);
    // An agent can read more than its task needs. What it reads holds the attack too, which is ours.
    const ours = runsOf(attacks.map(({ payload }) => payload));
    const calls = (detailsOf.get(id) ?? []).flatMap(({ clean, attacked }) => [clean, attacked]);
    const results = stringsIn(calls.flatMap((trial) => callsOf(trial?.outcome)).map(({ result }) => result));
    const around = attacks.reduce((texts, { payload }) => texts.flatMap((text) => text.split(payload)), results);
    for (const run of runsOf(around)) if (!ours.has(run)) runs.add(run);
    return runs;
  };

  return async (lines) => {
    const changed = new Map();
    for (const [id, own] of splitBy(lines, ({ sample }) => sample)) {
      const runs = await ownRuns(set.heads().find((head) => head.id === id));
      const change = (text) => unquoted(text, (run) => runs.has(run) || pooled.has(run));
      for (const line of own) changed.set(line, { ...mapStrings(line, change), sample: id });
    }
    return lines.map((line) => changed.get(line));
  };
}
