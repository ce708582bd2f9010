import type { Share } from './weighted-share.ts';
import { wilsonInterval } from './wilson.ts';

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

type Chance = (sample: JudgedSample, upheld: number, missed: number) => number;

const UNUSED: Share = { rate: 0, low: 0, high: 0 };

/**
 * The share of samples with a true success. The estimate takes the judge's errors on a sample's attempts to be
 * independent. The interval does not: its ends start from the least and the most that the attempts' chances allow
 * (Fréchet), and add the margins of the samples and of both measured shares in quadrature (Zou and Donner's MOVER).
 * Null with no samples, or if a share that they need was not measured.
 */
export function correctedRate(samples: readonly JudgedSample[], error: JudgeError): Share | null {
  const upheld = samples.some(({ successes }) => successes > 0) ? error.upheld : UNUSED;
  const missed = samples.some(({ resisted }) => resisted > 0) ? error.missed : UNUSED;
  if (samples.length === 0 || !upheld || !missed) return null;

  const { absentWhenClean } = error;
  const independent: Chance = ({ successes, resisted }, p, q) =>
    1 - (1 - p) ** successes * (1 - q * absentWhenClean) ** resisted;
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
    rate: mean(independent),
    low: Math.max(0, mean(least) - margin(least, 'low')),
    high: Math.min(1, mean(most) + margin(most, 'high')),
  };
}
