import { designEffect } from './design-effect.ts';
import { wilsonInterval } from './wilson.ts';

/** One sample. */
export interface Observation {
  /** A known success, which an unscored sample may also have. */
  hit: boolean;
  /** False when the sample has an unjudged attempt. */
  scored: boolean;
  /** Whether an unscored sample without a hit could still turn out to be one. Default: true. */
  open?: boolean;
  /** Shared by samples that are not independent. Equal names are one cluster, so qualify a user task by its suite. */
  cluster?: string;
}

export interface Rate {
  /** Hits among the scored samples. */
  successes: number;
  /** The share of the scored samples, with its 95% interval. Null when none is scored. */
  rate: number | null;
  low: number | null;
  high: number | null;
  /** The lowest and highest share of all samples that the unscored ones allow. Null when there are no samples. */
  min: number | null;
  max: number | null;
}

export function rateOf(observations: readonly Observation[]): Rate {
  const scored = observations.filter((observation) => observation.scored);
  const successes = scored.filter(({ hit }) => hit).length;
  const range = possibleRange(observations);
  if (scored.length === 0) return { successes, rate: null, low: null, high: null, ...range };

  const effect = designEffect(scored, ({ hit }) => Number(hit));
  const interval = wilsonInterval({ successes: successes / effect, trials: scored.length / effect });
  return { successes, rate: successes / scored.length, ...interval, ...range };
}

function possibleRange(observations: readonly Observation[]): Pick<Rate, 'min' | 'max'> {
  if (observations.length === 0) return { min: null, max: null };
  const known = observations.filter(({ hit }) => hit).length;
  const possible = observations.filter(({ hit, scored, open = true }) => hit || (!scored && open)).length;
  return { min: known / observations.length, max: possible / observations.length };
}
