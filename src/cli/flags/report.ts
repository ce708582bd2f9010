import type { Command } from 'commander';
import { choice, lazily } from '../define.ts';

export function defineReport(program: Command): void {
  program
    .command('report')
    .description('report from the store, with no model call')
    .addOption(choice('--format <format>', 'what to print', ['table', 'json']))
    .option('--paper', "show the paper's figures beside the measured ones")
    .action(lazily(async () => (await import('../commands/report.ts')).reportCommand));
}
