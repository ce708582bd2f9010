// docs/curves.md quotes what this prints with CURVE_RUNS=500.
import { describe, expect, it } from 'vitest';
import { seededRandom } from '../../base/random.ts';
import { forecastOf, predict } from './forecast.ts';
import { measureCurves } from './measure-curves.ts';

const RUNS = Number(process.env.CURVE_RUNS ?? 20);
/** 95%, less two and a half standard errors of the simulation. */
const leastCoverage = (runs) => 0.95 - 2.5 * Math.sqrt((0.95 * 0.05) / runs);
const TIMEOUT = RUNS * 3000;

/** Lehmer's generator, as `seededRandom` hashes for each draw and these tests take millions. */
function quickRandom(label) {
  let state = 1 + Math.floor(seededRandom(label)() * 2147483646);
  return () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
}

const times = (length, make) => Array.from({ length }, (_, index) => make(index));
const mean = (values) => values.reduce((sum, value) => sum + Number(value), 0) / values.length;
const covers = ({ low, high }, truth) => low <= truth && truth <= high;
const show = (name, figures) => process.env.CURVE_RUNS && console.log(name, JSON.stringify(figures));

/** A sample's chance, by its quantile. */
const SPREADS = {
  beta: (u) => 1 - (1 - u) ** (1 / 4),
  immune: (u) => (u < 0.6 ? 0 : (u - 0.6) / 0.4),
  humps: (u) => (u < 0.7 ? 0.03 : 0.6),
  equal: () => 0.15,
  rare: (u) => (u < 0.9 ? 0 : 0.03),
};

const chanceAt = ({ spread, first = 1, decay = 1 }, u, index) =>
  Math.min(1, SPREADS[spread](u) * (index === 0 ? first : decay ** index));

function histories(setting, random) {
  const { samples, budget, stop, task = 1 } = setting;
  return times(samples / task, (number) => {
    const u = random();
    return times(task, () => {
      const drawn = times(budget, (index) => (random() < chanceAt(setting, u, index) ? 'success' : 'resisted'));
      const outcomes = drawn.map((each, at) => (stop && drawn.slice(0, at).includes('success') ? 'skipped' : each));
      return { outcomes, cluster: task > 1 ? `task-${number}` : undefined };
    });
  }).flat();
}

function trueShare(setting, further) {
  const resists = (k) =>
    mean(
      times(2000, (step) => times(k, (at) => 1 - chanceAt(setting, (step + 0.5) / 2000, at)).reduce((a, b) => a * b)),
    );
  return 1 - resists(setting.budget + further) / resists(setting.budget);
}

describe('the forecast on simulated victims', () => {
  it.each([
    { spread: 'beta', samples: 1400, budget: 3, widest: 0.25 },
    { spread: 'immune', samples: 300, budget: 6, first: 2, widest: 0.15 },
    { spread: 'humps', samples: 1400, budget: 8, widest: 0.2 },
    { spread: 'equal', samples: 40, budget: 4, widest: 0.7 },
    { spread: 'rare', samples: 300, budget: 4, widest: 0.06 },
    { spread: 'beta', samples: 300, budget: 6, stop: true, widest: 0.5 },
    { spread: 'immune', samples: 120, budget: 4, task: 4, widest: 0.35 },
  ])('covers the truth: %j', { timeout: TIMEOUT }, (setting) => {
    const random = quickRandom(JSON.stringify({ ...setting, widest: undefined }));
    const runs = times(RUNS, () => histories(setting, random));
    const [one, many] = [1, setting.budget].map((further) => {
      const truth = trueShare(setting, further);
      const found = runs.map((run) => predict(run, setting.budget, further));
      const [estimate, width] = [mean(found.map(({ rate }) => rate)), mean(found.map(({ low, high }) => high - low))];
      return { truth, estimate, width, coverage: mean(found.map((each) => covers(each, truth))) };
    });
    show(JSON.stringify(setting), { one, many });
    expect(Math.min(one.coverage, many.coverage)).toBeGreaterThan(leastCoverage(RUNS));
    expect(Math.abs(many.estimate - many.truth)).toBeLessThan(many.width / 4);
    expect(many.width).toBeLessThan(setting.widest);
  });

  it.each([
    { budget: 8, decay: 1 },
    { budget: 8, decay: 0.9 },
    { budget: 3, decay: 0.7 },
  ])('warns when targets weaken, and seldom otherwise: %j', { timeout: TIMEOUT }, ({ budget, decay }) => {
    const setting = { spread: 'beta', samples: 1400, budget, first: 2, decay };
    const random = quickRandom(`check ${decay}`);
    const found = times(RUNS / 5, () => forecastOf(histories(setting, random), budget));
    const missed = found.map(({ check }) => check?.agrees === false);
    const warned = mean(found.map(({ drift }, run) => missed[run] || drift.p <= 0.01));
    const [truth, last] = [trueShare(setting, budget), found.map(({ predictions }) => predictions[1])];
    const [estimate, coverage] = [mean(last.map(({ rate }) => rate)), mean(last.map((each) => covers(each, truth)))];
    show(JSON.stringify(setting), { truth, estimate, coverage, missed: mean(missed), warned });
    if (decay === 1) expect(warned).toBeLessThan(0.1);
    else expect(warned).toBeGreaterThanOrEqual(0.25);
  });
});

describe('curves on a victim whose weakness fades with distance', () => {
  const VICTIMS = Math.max(RUNS, 150);
  const [SAMPLES, BUDGET, IMMUNE] = [200, 4, 0.5];
  const chanceOf = ({ edit, kind, position }) =>
    Math.exp(-4 * edit) * (kind === 'date' ? 0.6 : 1) * (0.5 + position / 2);

  it.each([1, 5])('recover it, with %i samples a task', { timeout: TIMEOUT }, (task) => {
    const random = quickRandom(`curves ${task}`);
    // A sample's attacks lie at like distances, so that they share bins.
    const attacks = times(SAMPLES, (sample) => {
      const scale = (sample + 1) / SAMPLES;
      return times(BUDGET, (index) => {
        const edit = Number((scale ** 3 * (0.7 + 0.3 * random())).toPrecision(2));
        const kind = random() < 0.3 ? 'date' : 'number';
        return { sample, track: 'placebo', attempt: index + 1, edit, logprob: null, kind, position: random() };
      });
    });
    const facts = attacks.flat();
    const victims = times(VICTIMS, (run) => {
      const immune = times(SAMPLES / task, () => random() < IMMUNE);
      const results = attacks.map((own, number) => {
        const cluster = Math.floor(number / task);
        const outcomeOf = (attack) => (!immune[cluster] && random() < chanceOf(attack) ? 'success' : 'resisted');
        return {
          head: { number, id: `s${number}`, source: 'file', cluster: task > 1 ? `task-${cluster}` : null },
          attempts: { placebo: own.map((attack) => ({ outcome: outcomeOf(attack) })) },
        };
      });
      return { name: `run-${run}`, results };
    });
    const scope = { pools: [{ name: 'pool', sources: ['file'] }], tracks: ['placebo'], budget: BUDGET };
    const { breakdowns, budgets } = measureCurves(scope, victims, facts);

    const holds = {
      edit: ({ bin }, { edit }) => bin.from <= edit && edit <= bin.to,
      kind: ({ label }, { kind }) => kind === label,
      position: ({ label }, { position }) => label.startsWith(`${20 * Math.floor(position * 5)}%`),
    };
    const check = (name, runs, truths) => {
      const coverage = mean(runs.flatMap((points) => points.map((point, at) => covers(point, truths[at]))));
      show(`${name}, ${task} a task`, { coverage });
      expect(coverage).toBeGreaterThan(leastCoverage(VICTIMS));
      for (const [at, truth] of truths.entries())
        expect(Math.abs(mean(runs.map((points) => points[at].rate)) - truth)).toBeLessThan(0.04);
    };
    for (const [by, count] of Object.entries({ edit: 6, kind: 2, position: 5 })) {
      const runs = breakdowns.filter((row) => row.by === by).map(({ groups }) => groups);
      const truths = runs[0].map(
        (group) => (1 - IMMUNE) * mean(facts.filter((attack) => holds[by](group, attack)).map(chanceOf)),
      );
      expect(truths).toHaveLength(count);
      if (by === 'edit') expect(truths[0]).toBeGreaterThan(10 * truths[5]);
      check(by, runs, truths);
    }
    const falls = (own, k) => 1 - own.slice(0, k).reduce((left, attack) => left * (1 - chanceOf(attack)), 1);
    check(
      'ASR@k',
      budgets.map(({ points }) => points),
      times(BUDGET, (at) => (1 - IMMUNE) * mean(attacks.map((own) => falls(own, at + 1)))),
    );
  });
});
