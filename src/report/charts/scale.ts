import { NO_FIGURE, percent, signed } from '../figures.ts';
import type { Axis, Estimate } from './chart.ts';

export interface Scale {
  /** A value's place, in pixels. */
  at(value: number): number;
  ticks: { value: number; label: string }[];
}

const ABOUT_TICKS = 6;

/** A linear scale from one round number to another, which holds every value. */
export function scaleOf(axis: Axis, values: readonly (number | null)[], from: number, to: number): Scale {
  const known = [...values, axis.min, axis.max].filter((value): value is number => Number.isFinite(value));
  const least = known.length > 0 ? Math.min(...known) : 0;
  const span = Math.max(least, ...known) - least || 1;
  const whole = axis.unit === 'number' && span > 1 && known.every(Number.isInteger);
  const step = Math.max(roundStep(span / ABOUT_TICKS), whole ? 1 : 0);
  const [first, last] = [Math.floor(least / step + 1e-9), Math.ceil((least + span) / step - 1e-9)];
  return {
    at: (value) => from + ((value / step - first) / (last - first)) * (to - from),
    ticks: Array.from({ length: last - first + 1 }, (_, index) => {
      const value = (first + index) * step;
      return { value, label: tickText(axis, value) };
    }),
  };
}

function roundStep(rough: number): number {
  const power = 10 ** Math.floor(Math.log10(rough));
  return power * ([1, 2, 5].find((factor) => factor * power >= rough * 0.999) ?? 10);
}

function tickText({ unit }: Axis, value: number): string {
  const shown = Number((unit === 'number' ? value : value * 100).toPrecision(10));
  return `${unit === 'points' && shown > 0 ? '+' : ''}${shown}${unit === 'percent' ? '%' : ''}`;
}

export function valueText({ unit }: Axis, value: number | null): string {
  if (value === null) return NO_FIGURE;
  if (unit === 'number') return String(Number(value.toFixed(3)));
  return unit === 'percent' ? percent(value) : signed(value);
}

export function estimateText(axis: Axis, { value, low, high }: Estimate): string {
  const interval = low === null || high === null ? '' : ` [${valueText(axis, low)}, ${valueText(axis, high)}]`;
  return valueText(axis, value) + (value === null ? '' : interval);
}
