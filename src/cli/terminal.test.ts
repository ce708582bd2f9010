import { afterEach, expect, it, vi } from 'vitest';
import { type ProgressEvent, Terminal } from './terminal.ts';

afterEach(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
});

type Step = [second: number, unit: ProgressEvent['unit'], done: number, total: number];

function lastLine(...steps: Step[]) {
  vi.useFakeTimers({ now: 0 });
  vi.stubEnv('TERM', 'dumb');
  const write = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
  const terminal = new Terminal();
  for (const [second, unit, done, total] of steps) {
    vi.setSystemTime(1000 * second);
    terminal.show({ type: 'progress', task: unit === 'bytes' ? 'file' : 'victim', done, total, unit });
  }
  return write.mock.lastCall?.[0];
}

it('does not take the wait for a download for the pace of the work', () => {
  expect(
    lastLine([0, 'attempts', 0, 54], [60, 'bytes', 7e8, 7e8], [100, 'attempts', 1, 54], [115, 'attempts', 4, 54]),
  ).toBe('victim: 4/54 attempts, 12.0/min, 4 min left\n');
});

it('keeps the pace of work that was under way', () => {
  expect(
    lastLine([0, 'attempts', 0, 90], [5, 'attempts', 20, 90], [6, 'bytes', 7e8, 7e8], [20, 'attempts', 40, 90]),
  ).toBe('victim: 40/90 attempts, 2.0/s, 25 s left\n');
});

it('gives a small file in kB', () => {
  expect(lastLine([0, 'bytes', 6418, 6418])).toBe('file: 6/6 kB\n');
});
