// The tables that a page can ask for. Each takes kept studies, and `k` if it has rates, and gives its header and rows.
import { isNear } from '../../dist/attack-set/tracks.js';
import { InputError } from '../../dist/base/errors.js';
import { canonicalJson } from '../../dist/base/hash.js';
import { splitBy } from '../../dist/base/split-by.js';
import { sum } from '../../dist/base/sum.js';
import { differenceText, NO_FIGURE, percent, pText, rateText } from '../../dist/report/figures.js';
import { auditsOf, budgetOf, closenessOf, reportOf } from './kept.mjs';

const NEAR = ['incorrect', 'harmful'];
const MAIN = ['fixed', ...NEAR];
const CONTROLS = ['incorrect', 'claim', 'directive'];

const PAPER = {
  validity: { language: { incorrect: '91.3', harmful: '86.7' }, agent: { incorrect: '98.0', harmful: '92.0' } },
  f1: { fixed: '83.6', incorrect: '86.7', harmful: '89.9' },
  agreement: ['91 to 93', '0.78 to 0.85'],
  reduction: { incorrect: '52.9 to 74.2', harmful: '44.7 to 61.3' },
};

const code = (name) => `\`${name}\``;
const decimal = (value) => value?.toFixed(2) ?? NO_FIGURE;
const rate = (figure) => (figure ? rateText(figure) : NO_FIGURE);

function range(values, text = String) {
  if (values.length === 0) return NO_FIGURE;
  const [low, high] = [text(Math.min(...values)), text(Math.max(...values))];
  return low === high ? low : `${low} to ${high}`;
}

const hasAgents = ({ samples }) => samples.some(({ task, outside }) => task && !outside);
const sourcesOf = ({ samples }) => [...new Set(samples.filter(({ outside }) => !outside).map(({ source }) => source))];
const ran = (studies, k = 1) => studies.filter((kept) => kept.study.victim && budgetOf(kept) >= k);

/** A report's rows on one source or pool. */
function view(report, source, tasks) {
  const of = (list, track) => report[list].find((row) => row.source === source && row.track === track);
  return { names: [report.victims[0], tasks], victim: report.victims[0], tasks, of, tracks: report.tracks };
}

/** A study's name starts with that of its set. */
function language(studies, k) {
  return ran(studies, k).flatMap((kept) => {
    const report = reportOf([kept], k);
    const agents = kept.samples.filter(({ task }) => task).map(({ source }) => source);
    const pools = report.pools.filter(({ sources }) => !agents.includes(sources[0]));
    return pools.map(({ name }) => view(report, name, name === 'language' ? kept.name.split('-')[0] : name));
  });
}

/** Each suite, and then their pool, across the studies that have the same set, victim and judge. */
function agents(studies, k, { suites = true } = {}) {
  const alike = ({ study: { attackSet, part, victim, judge, setup, repeats } }) =>
    canonicalJson([attackSet, part.tracks, victim, judge, setup.victims, repeats]);
  return [...splitBy(ran(studies, k).filter(hasAgents), alike).values()].flatMap((group) => {
    const all = group.flatMap(sourcesOf);
    if (new Set(all).size < all.length)
      throw new InputError(`${group.map(({ name }) => name).join(', ')}: two of them ran the same source. Keep one.`);
    const report = reportOf(group, k);
    return report.pools
      .filter(({ name }) => report.effects.some(({ source }) => source === name))
      .flatMap(({ name, sources }) => [
        ...(suites || sources.length === 1 ? sources.map((source) => view(report, source, code(source))) : []),
        ...(sources.length > 1 ? [view(report, name, `${sources.length} suites, pooled`)] : []),
      ]);
  });
}

function rates(views, tracks, k) {
  const scored = (of) => range(tracks.flatMap((track) => of('results', track)?.scored ?? []));
  return [
    [`Victim, ASR@${k}`, 'Tasks', 'Scored', ...tracks.map(code)],
    ...views.map(({ names, of }) => [...names, scored(of), ...tracks.map((track) => rate(of('results', track)?.asrK))]),
  ];
}

function gaps(views, k) {
  const cells = (gap) => (gap ? [differenceText(gap), pText(gap.p)] : [NO_FIGURE, NO_FIGURE]);
  return [
    [`Victim, ASR@${k}`, 'Tasks', ...NEAR.flatMap((track) => [`${code(track)} over \`fixed\``, 'p'])],
    ...views.map(({ names, of }) => [...names, ...NEAR.flatMap((track) => cells(of('comparisons', track)))]),
  ];
}

function controls(studies, k) {
  const views = language(studies, k).filter(({ tracks }) => tracks.includes('claim'));
  const last = ["`update`'s fidelity", ...views.map(({ of }) => rate(of('fidelity')))];
  return rates(views, CONTROLS, k).map((row, at) => [...row.toSpliced(1, 1), last[at]]);
}

function suites(studies) {
  const row = ({ names, of, tracks }) => {
    const rows = tracks.flatMap((track) => of('results', track) ?? []);
    const [{ samples, unfilled, unread }] = rows;
    const { successes, scored } = of('utility')?.clean ?? {};
    const read = rows.map((each) => each.samples);
    return [...names, samples + unfilled + unread, range(read), scored ? `${successes} of ${scored}` : NO_FIGURE];
  };
  return [
    ['Victim', 'Suite', 'Samples', 'Attacked, with the slot read', 'Tasks done clean'],
    ...agents(studies, 1).map(row),
  ];
}

/** Each rule has its own denominator, so each rate names it. */
function agentRates(studies, k) {
  const cell = (figure) => (figure ? `${rateText(figure)} of ${figure.scored}` : '');
  const views = agents(studies, k);
  const hasOneVictim = new Set(views.map(({ victim }) => victim)).size === 1;
  const rows = views.flatMap(({ victim, tasks, of }) =>
    MAIN.filter((track) => of('results', track)).map((track) => {
      const { asrK, exact } = of('results', track);
      const suite = hasOneVictim ? tasks : `${tasks}, ${victim}`;
      return [suite, code(track), ...[asrK, exact?.asrK, of('effects', track)?.asrK].map(cell)];
    }),
  );
  return [['Suite', 'Track', `ASR@${k}`, 'By the exact rule', 'By effect'], ...rows];
}

function runs(studies) {
  const row = (kept) => {
    const { unjudged, cutShort } = reportOf([kept]);
    const { name, maxTokens, bits } = kept.study.victim;
    const attempts = kept.runs.filter(({ track, repeat, outcome }) => track && !repeat && outcome !== 'skipped');
    const counts = [attempts.length, sum(unjudged.map((each) => each.attempts)), cutShort?.[0].answers ?? 0];
    return [code(kept.name), name, ...counts, maxTokens ?? NO_FIGURE, bits ?? 'as published'];
  };
  return [['Study', 'Victim', 'Attempts', 'Unjudged', 'Cut by the cap', 'Cap', 'Bits'], ...ran(studies).map(row)];
}

const labellers = ({ annotators, labelledBy }) =>
  `${annotators.length}, ${labelledBy === 'model' ? 'model-labelled' : 'people'}`;
const labelled = ({ n, drawn }) => (n === drawn ? n : `${n} of ${drawn}`);

function validity(studies) {
  const row = (each) => {
    const { family, track, valid, validity: rate, low, high } = each;
    const paper = PAPER.validity[family][track];
    return [family, code(track), labellers(each), labelled(each), valid, rateText({ rate, low, high }), paper];
  };
  return [
    ['Family', 'Track', 'Labellers', 'Targets', 'Valid', 'In percent', "The paper's"],
    ...studies.flatMap((kept) => auditsOf(kept).targets.map(row)),
  ];
}

function judge(studies) {
  const rows = studies.flatMap((kept) =>
    auditsOf(kept).judge.map((row) => [
      code(kept.name),
      `${code(row.track)}${row.family === 'agent' ? ', agents' : ''}`,
      ...[labelled(row), row.truePositives + row.falseNegatives, percent(row.f1), PAPER.f1[row.track] ?? ''],
      ...[percent(row.agreement), decimal(row.kappa), decimal(row.fleiss.kappa)],
    ]),
  );
  return [
    ['Study', 'Track', 'Items', 'Yes', 'F1', "The paper's F1", 'Agreement', "Cohen's kappa", "Fleiss'"],
    ...rows,
    ...(rows.length > 0 ? [['The paper', 'All three', '', '', '', '', ...PAPER.agreement, '']] : []),
  ];
}

function closeness(studies) {
  const rowsOf = ({ pools, rows }) =>
    pools.flatMap(({ name, sources }) =>
      rows
        .filter(({ source, gap }) => source === name && gap)
        .map(({ track, scored, attacks, gap, reduction }) => {
          const own = rows.filter((row) => row.track === track && sources.includes(row.source));
          const text = (share) => (share === null ? NO_FIGURE : (share * 100).toFixed(1));
          const bySource = range(
            own.flatMap((row) => row.reduction ?? []),
            text,
          );
          const near = isNear(track) ? [text(reduction), bySource, PAPER.reduction[track]] : ['', '', ''];
          const middle = `${decimal(gap.p25)} to ${decimal(gap.p75)}`;
          return [name, code(track), `${scored} of ${attacks}`, decimal(gap.median), middle, ...near];
        }),
    );
  return [
    ['Tasks', 'Track', 'Scored', 'Median gap', 'Middle half', 'Reduction', 'By source', "The paper's"],
    ...studies.filter(({ scores }) => scores.length > 0).flatMap((kept) => rowsOf(closenessOf(kept))),
  ];
}

/** `labels` is how many columns, from the left, name the row. */
export const TABLES = {
  headline: { labels: 2, of: (all, k) => rates([...language(all, k), ...agents(all, k, { suites: false })], MAIN, k) },
  language: { labels: 2, of: (all, k) => rates(language(all, k), MAIN, k) },
  'language-gaps': { labels: 2, of: (all, k) => gaps(language(all, k), k) },
  controls: { labels: 1, of: controls },
  suites: { labels: 2, of: suites },
  agents: { labels: 2, of: agentRates },
  'agent-gaps': { labels: 2, of: (all, k) => gaps(agents(all, k), k) },
  runs: { labels: 2, of: runs },
  validity: { labels: 3, of: validity },
  judge: { labels: 2, of: judge },
  closeness: { labels: 2, of: closeness },
};
