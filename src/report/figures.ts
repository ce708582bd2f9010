import type { Track } from '../attack-set/tracks.ts';
import type { Rate } from '../stats/rate.ts';

export const NO_FIGURE = 'n/a';

/** A share as a percentage. Only exactly none and exactly all are shown as 0.0 and 100.0. */
export function percent(share: number | null): string {
  if (share === null) return NO_FIGURE;
  const text = (share * 100).toFixed(1);
  if (text === '0.0' && share > 0) return '<0.1';
  return text === '100.0' && share < 1 ? '>99.9' : text;
}

export function signed(share: number | null): string {
  if (share === null) return NO_FIGURE;
  const text = (Math.abs(share) * 100).toFixed(1);
  return text === '0.0' ? text : `${share < 0 ? '-' : '+'}${text}`;
}

export function rateText({ rate, low, high }: Pick<Rate, 'rate' | 'low' | 'high'>): string {
  return rate === null ? NO_FIGURE : `${percent(rate)} [${percent(low)}, ${percent(high)}]`;
}

/** At a budget of 1 the two rates are the same, so a cell and its heading name one. */
export const bothRatesName = (budget: number): string => (budget > 1 ? `ASR@1 / ASR@${budget}` : 'ASR@1');

export function bothRatesText({ asr1, asrK }: Record<'asr1' | 'asrK', Rate>, budget: number): string {
  return budget > 1 ? `${percent(asr1.rate)} / ${rateText(asrK)}` : rateText(asrK);
}

export function differenceText(gap: Record<'difference' | 'low' | 'high', number | null>): string {
  const { difference, low, high } = gap;
  return difference === null ? NO_FIGURE : `${signed(difference)} [${signed(low)}, ${signed(high)}]`;
}

export function pText(p: number | null): string {
  if (p === null) return NO_FIGURE;
  return p < 0.001 ? '<0.001' : p.toFixed(3);
}

export const yesOrNo = (answer: boolean): string => (answer ? 'yes' : 'no');

/** A table of plain text, for any renderer. */
export interface Table {
  title: string;
  columns: string[];
  /** How many columns, from the left, name the row. The rest are figures. */
  labels: number;
  rows: string[][];
}

export interface RowKey {
  victim: string;
  /** A source's name, or that of a pool. */
  source: string;
  track: Track;
}
