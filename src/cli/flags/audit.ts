import { type Command, Option } from 'commander';
import { AUDIT_KINDS } from '../../audit/items.ts';
import { lazily, tableOrJson, withCaps } from '../define.ts';
import { wholeNumber } from '../option-values.ts';

export function defineAudit(program: Command): void {
  const audit = program.command('audit').description("check the targets and the judge against people's labels");

  audit
    .command('export')
    .description('draw items to label blind')
    .addOption(new Option('--kind <kind>', 'what to audit').choices(AUDIT_KINDS).makeOptionMandatory())
    .option('--size <count>', "items in all (default: as drawn before, or else the paper's sizes)", wholeNumber)
    .addOption(new Option('--format <format>', 'default: by --out, or else csv').choices(['csv', 'jsonl']))
    .option('--out <file>', 'a new file to write (default: standard output)')
    .option('--redraw', 'draw from the run as it is now, instead of extending the recorded draw')
    .action(lazily(async () => (await import('../commands/audit.ts')).auditExportCommand));

  audit
    .command('import')
    .description('save labels from a file with the columns id, annotator and label (yes or no)')
    .argument('<file>', 'CSV, JSONL or xlsx')
    .option('--annotator <name>', 'who labelled the rows that name nobody')
    .option('--model-labelled', 'a model gave these labels')
    .action(lazily(async () => (await import('../commands/audit.ts')).auditImportCommand));

  audit
    .command('report')
    .description("the targets' validity, the judge's reliability and the corrected ASR, with no model call")
    .addOption(tableOrJson())
    .action(lazily(async () => (await import('../commands/audit.ts')).auditReportCommand));

  withCaps(audit.command('exam'))
    .description('put outcomes with known answers to the judge, and exit 1 if it fails')
    .addOption(tableOrJson())
    .action(lazily(async () => (await import('../commands/audit-exam.ts')).auditExamCommand));
}
