import type { Command } from 'commander';
import { choice, lazily } from '../define.ts';

export function defineCloseness(command: Command): void {
  command
    .description("score how near each track's targets are to their references, by log-probability")
    .addOption(choice('--format <format>', 'what to print', ['table', 'json']))
    .action(lazily(async () => (await import('../commands/closeness.ts')).closenessCommand));
}
