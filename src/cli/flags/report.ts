import { type Command, Option } from 'commander';
import { REPORT_FORMATS } from '../../report/formats/names.ts';
import { lazily } from '../define.ts';

export function defineReport(program: Command): void {
  const format = new Option('--format <format>', "what to write (default: by --out's extension, or else table)");
  program
    .command('report')
    .description('report from the store, with no model call')
    .addOption(format.choices(Object.keys(REPORT_FORMATS)))
    .option('--out <path>', 'a file in place of standard output; for svg, a folder that gets a file for each chart')
    .option('--paper', "show the paper's figures beside the measured ones")
    .option('--curves', 'add success by k, distance, kind and position, and a forecast (always in html and svg)')
    .action(lazily(async () => (await import('../commands/report.ts')).reportCommand));
}
