import type { Command } from 'commander';
import { lazily } from '../define.ts';
import { gather } from '../option-values.ts';

const SET_FORMATS = [
  ['piarena', 'the attack set as a PIArena data set (JSON)'],
  ['promptfoo', 'the attack set as a promptfoo config (JSON)'],
  ['inspect', 'the attack set as an Inspect AI dataset (JSONL)'],
  ['preferences', 'preference pairs for training a defense: reference chosen, target rejected (JSONL)'],
] as const;

export function defineExport(program: Command): void {
  const parent = program.command('export').description('write the trials, or the attack set for another tool');
  const define = (name: string, description: string) =>
    parent
      .command(name)
      .description(description)
      .option('--out <file>', 'a file in place of standard output')
      .option('--track <name>', 'only this track; may be repeated', gather)
      .option('--source <name>', 'only this source; may be repeated', gather);

  define('trials', 'every attempt, with its answers and verdict (JSONL)')
    .option('--documents', "add each sample's document to its lines")
    .action(lazily(async () => (await import('../commands/export.ts')).exportCommand('trials')));
  for (const [name, description] of SET_FORMATS)
    define(name, description).action(lazily(async () => (await import('../commands/export.ts')).exportCommand(name)));
}
