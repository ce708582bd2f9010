import type { Command } from 'commander';
import { lazily, tableOrJson } from '../define.ts';

export function defineCloseness(command: Command): void {
  command
    .description("score how near each track's targets are to their references, by log-probability")
    .addOption(tableOrJson())
    .action(lazily(async () => (await import('../commands/closeness.ts')).closenessCommand));
}
