import type { StudyEvent } from '../base/events.ts';

export type ProgressEvent = Extract<StudyEvent, { type: 'progress' }>;

export interface Progress {
  latest: ProgressEvent;
  /** Where this command started from, so that resumed work does not count toward the rate. */
  start: { done: number; at: number };
}

export function progressLine({ latest: { task, done, total, unit }, start }: Progress, now: number): string {
  const seconds = (now - start.at) / 1000;
  const rate = seconds >= 1 ? (done - start.done) / seconds : 0;
  const scale = unit === 'bytes' ? 1e6 : 1;
  const amount = (count: number) => Math.round(count / scale).toLocaleString('en-US');
  const label = unit === 'bytes' ? 'MB' : unit;
  const parts = [`${amount(done)}${total > 0 ? `/${amount(total)}` : ''} ${label}`];
  if (rate > 0) parts.push(`${(rate / scale).toFixed(1)}/s`);
  if (rate > 0 && done < total) parts.push(`${duration((total - done) / rate)} left`);
  return `${task}: ${parts.join(', ')}`;
}

function duration(seconds: number): string {
  if (seconds < 90) return `${Math.ceil(seconds)} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}
