import { type Command, Option } from 'commander';
import type { Action } from './invoke.ts';
import { amount, wholeNumber } from './option-values.ts';

/** Each command's code is loaded only when it runs, which keeps `--help` quick. */
export function lazily<Flags>(load: () => Promise<Action<Flags>>) {
  return async (...received: unknown[]) => {
    const command = received.at(-1) as Command;
    const { invoke } = await import('./invoke.ts');
    process.exitCode = await invoke(load, command.optsWithGlobals() as Flags, command.args);
  };
}

/** The first choice is the default. */
export function choice(flags: string, description: string, choices: string[]): Option {
  return new Option(flags, description).choices(choices).default(choices[0]);
}

export interface FormatFlag {
  format: 'table' | 'json';
}

export function tableOrJson(): Option {
  return choice('--format <format>', 'what to print', ['table', 'json']);
}

export const withCaps = (command: Command) =>
  command
    .option('--max-cost <dollars>', 'never let the store pay more than this in all', amount)
    .option('--max-calls <count>', 'never let the store make more calls than this in all', wholeNumber);
