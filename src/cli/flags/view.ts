import { type Command, InvalidArgumentError } from 'commander';
import { lazily } from '../define.ts';
import { wholeNumber } from '../option-values.ts';

function port(text: string): number {
  if (wholeNumber(text) > 65_535) throw new InvalidArgumentError('Give a port up to 65535, or 0 for any free one.');
  return Number(text);
}

export function defineView(program: Command): void {
  program
    .command('view')
    .description('browse the results, review a draft and label audits, in a local web page')
    .option('--port <number>', 'the port (default: 7351, or any free one if that is taken)', port)
    .option('--host <address>', 'listen here and not on loopback; the printed URL then holds a token')
    .option('--label-only', "serve only the audits' items, for annotators who must stay blind")
    .action(lazily(async () => (await import('../commands/view.ts')).viewCommand));
}
