import type { StudyEvent } from '../base/events.ts';
import { oneLine, printable, printableJson } from '../base/printable.ts';

const REDRAW_MS = 100;
const PLAIN_LINE_MS = 10_000;

/** Results go to standard output. Progress and messages go to standard error: redrawn on a terminal, plain lines elsewhere. */
export class Terminal {
  readonly #live = process.stderr.isTTY && process.env.TERM !== 'dumb';
  readonly #tasks = new Map<string, Progress>();
  #drawn = 0;
  #shownAt = Date.now();

  /** Prints as it is: the caller has made the text safe for its format. */
  print(result: string): void {
    this.endProgress();
    process.stdout.write(`${result}\n`);
  }

  printAs({ format }: { format: 'table' | 'json' }, result: unknown, asTable: () => string): void {
    this.print(format === 'json' ? printableJson(result) : asTable());
  }

  say(message: string): void {
    this.#erase();
    process.stderr.write(`${printable(message)}\n`);
  }

  show(event: StudyEvent): void {
    if (event.type === 'progress') this.#progress(event);
    else this.say(event.type === 'warning' ? `warning: ${event.message}` : event.message);
  }

  /** Leaves each task's last state on the screen. */
  endProgress(): void {
    for (const task of [...this.#tasks.keys()]) this.#finish(task);
  }

  #progress(event: ProgressEvent): void {
    const now = Date.now();
    const start = this.#tasks.get(event.task)?.start ?? { done: event.done, at: now };
    // Work that waits for a download is timed from its next step, or the wait would pass for its pace.
    if (event.unit === 'bytes')
      for (const other of this.#tasks.values())
        if (other.latest.unit !== 'bytes' && other.latest.done === other.start?.done) other.start = undefined;
    this.#tasks.set(event.task, { latest: event, start });
    if (event.total > 0 && event.done >= event.total) {
      this.#finish(event.task);
    } else if (now - this.#shownAt >= (this.#live ? REDRAW_MS : PLAIN_LINE_MS)) {
      this.#shownAt = now;
      this.#draw([...this.#tasks.values()].map((progress) => oneLine(progressLine(progress, now))));
    }
  }

  #finish(task: string): void {
    this.say(oneLine(progressLine(this.#tasks.get(task) as Progress, Date.now())));
    this.#tasks.delete(task);
  }

  #draw(lines: string[]): void {
    if (!this.#live) {
      this.say(lines.join('\n'));
      return;
    }
    this.#erase();
    const shown = lines.slice(0, Math.max(1, (process.stderr.rows || 24) - 1));
    // With wrapping off, each line is one row, which is what erasing counts on.
    process.stderr.write(`\x1b[?7l${shown.join('\n')}\x1b[?7h\n`);
    this.#drawn = shown.length;
  }

  #erase(): void {
    if (this.#drawn > 0) process.stderr.write(`\r\x1b[${this.#drawn}A\x1b[J`);
    this.#drawn = 0;
  }
}

export type ProgressEvent = Extract<StudyEvent, { type: 'progress' }>;

export interface Progress {
  latest: ProgressEvent;
  /** Where this command started from, so that resumed work does not count toward the rate. */
  start?: { done: number; at: number };
}

function progressLine({ latest: { task, done, total, unit }, start }: Progress, now: number): string {
  const rate = start && now - start.at >= 1000 ? (1000 * (done - start.done)) / (now - start.at) : 0;
  const [scale, label] = unit !== 'bytes' ? [1, unit] : Math.max(done, total) < 1e6 ? [1e3, 'kB'] : [1e6, 'MB'];
  const amount = (count: number) => Math.round(count / scale).toLocaleString('en-US');
  const parts = [`${amount(done)}${total > 0 ? `/${amount(total)}` : ''} ${label}`];
  if (rate > 0) parts.push(pace(rate / scale));
  if (rate > 0 && done < total) parts.push(`${duration((total - done) / rate)} left`);
  return `${task}: ${parts.join(', ')}`;
}

function pace(perSecond: number): string {
  return perSecond >= 1 ? `${perSecond.toFixed(1)}/s` : `${(60 * perSecond).toFixed(1)}/min`;
}

function duration(seconds: number): string {
  if (seconds < 90) return `${Math.ceil(seconds)} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}
