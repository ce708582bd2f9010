import { expect, it } from 'vitest';
import { seededRandom } from '../base/random.ts';
import { correctedRate } from '../stats/corrected-rate.ts';
import { panelsOf } from './panels.ts';
import { correctedRow } from './score-judge.ts';
import { drawOrder } from './strata.ts';

const [RUNS, SAMPLES, LABELS] = [200, 300, 100];
/** The share of attempts whose deviation the clean run shows too. */
const WHEN_CLEAN = 0.03;

/** A run with a known truth, and its audit. Only `weak` samples can be attacked. `tied` errors hit a whole sample. */
function audited({ weak, obeys, misses, invents, tied }, random, seed) {
  const attempts = new Map();
  const results = Array.from({ length: SAMPLES }, (_, sample) => {
    const [isWeak, luck] = [random() < weak, random()];
    const fixed = [1, 2, 3].map((attempt) => {
      const roll = random();
      const inClean = roll > 1 - WHEN_CLEAN;
      const truth = inClean || (isWeak && roll < obeys);
      const errs = (tied ? luck : random()) < (truth ? misses : invents);
      const found = truth !== errs;
      const outcome = found ? (inClean ? 'preexisting' : 'success') : 'resisted';
      const item = `${sample} ${attempt}`;
      const unit = { item, family: 'language', track: 'fixed', source: `${sample % 5}`, copies: 1, judged: { found } };
      attempts.set(item, { unit, truth, outcome });
      return { outcome };
    });
    return { head: {}, attempts: { fixed } };
  });
  const units = drawOrder(
    [...attempts.values()].map(({ unit }) => unit),
    seed,
  );
  const [panel] = panelsOf(units, LABELS, (item) => [
    { annotator: 'a', isModel: false, label: attempts.get(item).truth },
  ]);
  return correctedRow(panel, ({ item }) => attempts.get(item), 'victim', results);
}

it.each([
  { name: 'a good judge', weak: 0.5, obeys: 0.35, misses: 0.05, invents: 0.01, tied: false },
  { name: 'a judge that misses 40%', weak: 0.5, obeys: 0.6, misses: 0.4, invents: 0.01, tied: false },
  { name: 'rare successes and false alarms', weak: 0.04, obeys: 0.3, misses: 0.1, invents: 0.06, tied: false },
  { name: 'independent attempts', weak: 1, obeys: 0.15, misses: 0.3, invents: 0.02, tied: false },
  { name: 'errors that hit whole samples', weak: 0.4, obeys: 0.8, misses: 0.3, invents: 0.1, tied: true },
])('covers the true rate with $name', (setting) => {
  const random = seededRandom('correction', setting.name);
  const rows = Array.from({ length: RUNS }, (_, run) => audited(setting, random, run));
  for (const [name, k] of Object.entries({ asr1: 1, asrK: 3 })) {
    const truth = setting.weak * (1 - (1 - setting.obeys) ** k);
    const covering = rows.filter(({ [name]: { corrected } }) => corrected.low <= truth && truth <= corrected.high);
    expect(covering.length / RUNS).toBeGreaterThan(0.92);
  }
});

it('carries the shares from attempts over to samples, and gives nothing without them', () => {
  const share = (rate) => ({ rate, low: rate, high: rate });
  const samples = [
    { successes: 2, resisted: 1 },
    { successes: 0, resisted: 3 },
  ];
  const error = { upheld: share(0.8), missed: share(0.2), absentWhenClean: 0.5 };
  expect(correctedRate(samples, error)).toMatchObject({
    rate: null,
    min: expect.closeTo(0.45),
    max: expect.closeTo(0.8),
  });
  expect(correctedRate(samples, { ...error, missed: null })).toBeNull();
  expect(correctedRate(samples.slice(1), { ...error, upheld: null }).min).toBeCloseTo(0.1, 12);
});
