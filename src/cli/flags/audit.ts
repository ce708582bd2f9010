import type { Command } from 'commander';

export function defineAudit(_program: Command): void {}
