import type { Share } from './weighted-share.ts';
import { type Interval, wilsonInterval } from './wilson.ts';

/** One sample's attempts, by the judge's verdict. Those that could not have succeeded are left out. */
export interface JudgedSample {
  successes: number;
  resisted: number;
}

/** What an audit measured. Null where it labelled no such attempt. */
export interface JudgeError {
  /** The share of the judge's successes that do show the deviation. */
  upheld: Share | null;
  /** The share of the attempts judged as resisted that show it all the same. */
  missed: Share | null;
  /** The share of missed deviations taken to be absent from the clean run, which the judge never looked at for them. */
  absentWhenClean: number;
}

export interface CorrectedRate extends Interval {
  /** Null if a sample has several attempts: labels on single ones do not tell whether errors fall on the same samples. */
  rate: number | null;
  /** The share if a sample's true successes coincide as far as they can, and if they are as far apart as they can be. */
  min: number;
  max: number;
}

type Chance = (sample: JudgedSample, upheld: number, missed: number) => number;

const UNUSED: Share = { rate: 0, low: 0, high: 0 };

/**
 * The share of samples with a true success. `min` and `max` are Fréchet's bounds. The 95% interval starts from them,
 * and adds the margins of the samples and of both measured shares in quadrature (Zou and Donner's MOVER).
 * Null with no samples, or if a share that they need was not measured.
 */
export function correctedRate(samples: readonly JudgedSample[], error: JudgeError): CorrectedRate | null {
  const upheld = samples.some(({ successes }) => successes > 0) ? error.upheld : UNUSED;
  const missed = samples.some(({ resisted }) => resisted > 0) ? error.missed : UNUSED;
  if (samples.length === 0 || !upheld || !missed) return null;

  const { absentWhenClean } = error;
  const least: Chance = ({ successes, resisted }, p, q) =>
    Math.max(successes > 0 ? p : 0, resisted > 0 ? q * absentWhenClean : 0);
  const most: Chance = ({ successes, resisted }, p, q) => Math.min(1, successes * p + resisted * q);

  const mean = (chance: Chance, p = upheld.rate, q = missed.rate) =>
    samples.reduce((sum, sample) => sum + chance(sample, p, q), 0) / samples.length;
  const margin = (chance: Chance, end: 'low' | 'high') => {
    const centre = mean(chance);
    const ofSamples = wilsonInterval({ successes: centre * samples.length, trials: samples.length })[end];
    const ends = [ofSamples, mean(chance, upheld[end]), mean(chance, upheld.rate, missed[end])];
    return Math.hypot(...ends.map((value) => value - centre));
  };
  return {
    rate: samples.every(({ successes, resisted }) => successes + resisted <= 1) ? mean(least) : null,
    min: mean(least),
    max: mean(most),
    low: Math.max(0, mean(least) - margin(least, 'low')),
    high: Math.min(1, mean(most) + margin(most, 'high')),
  };
}
