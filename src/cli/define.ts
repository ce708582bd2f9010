import { type Command, Option } from 'commander';
import type { Action } from './invoke.ts';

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
