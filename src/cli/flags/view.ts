import type { Command } from 'commander';

export function defineView(_program: Command): void {}
