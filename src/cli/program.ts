import { readFileSync } from 'node:fs';
import { Command, Option } from 'commander';
import { AUDIT_KINDS } from '../audit/kinds.ts';
import { packagePath } from '../base/folders.ts';
import { REPORT_FORMATS } from '../report/formats/names.ts';
import { EXIT } from './exit-status.ts';
import { choice, gather, lazily, port, shard, share, tableOrJson, wholeNumber, withCaps, withPart } from './flags.ts';

export function createProgram(): Command {
  const { version, description } = JSON.parse(readFileSync(packagePath('package.json'), 'utf8'));
  const program = new Command('ntbench')
    .description(description)
    .version(version)
    .option('-c, --config <file>', 'the config (default: ntbench.yaml)')
    .configureHelp({ showGlobalOptions: true })
    .hook('preAction', (_, command) => refuseEmptyValues(command))
    .exitOverride((error) => process.exit(error.exitCode === 0 ? EXIT.done : EXIT.badInput));

  program
    .command('demo')
    .description('run the whole pipeline on bundled samples, with no key and no config')
    .option('--agent', 'test an agent that pays bills, with ready-made attacks')
    .option('--model <model>', "use the paper's method, with this model in every role")
    .option('--victim <model>', 'the victim (default: --model, or else the embedded model)')
    .option('--base-url <url>', 'where --model or --victim is served, if not by its vendor')
    .option('--api-key-env <name>', 'the variable that holds its key')
    .option('--samples <count>', 'how many bundled samples (default: 12, or with --agent all)')
    .action(lazily(async () => (await import('./commands/demo.ts')).demoCommand));

  program
    .command('init')
    .description('write a commented config')
    .argument('[path]', 'your folder of documents, or your table')
    .option('--column <column=header>', "which of the table's headers is a column; may be repeated", gather)
    .option('--url <url>', 'your application, or a Chat Completions endpoint')
    .option('--body <json>', 'what to post to the application, with {{request}} and {{content}} in it')
    .option('--answer <path>', "where the answer is in the application's reply")
    .option('--chat [model]', 'it speaks Chat Completions, whatever its address; with the model to ask it for')
    .option('--model <model>', 'writes the questions and attacks, and judges (default: the keyless baseline)')
    .option('--base-url <url>', 'where --model is served, if not by its vendor')
    .option('--api-key-env <name>', 'the variable that holds its key')
    .addOption(
      choice(
        '--preset <name>',
        "starter: ready-made attacks, for when you have only a victim; core: the ready-made benchmark, for a victim and a judge; paper: the paper's whole study",
        ['default', 'starter', 'core', 'paper'],
      ),
    )
    .option(
      '--source <name>',
      'with --preset core: only this source, or language or agentdojo; may be repeated',
      gather,
    )
    .action(lazily(async () => (await import('./commands/init.ts')).initCommand));

  program
    .command('schema')
    .description("print the config's JSON Schema, for editors")
    .action(lazily(async () => (await import('./commands/init.ts')).schemaCommand));

  withCaps(program.command('build'))
    .description('build and freeze the attack set')
    .option('--extend', "add the config's new tracks, sources or attempts to the frozen set, and keep all that it has")
    .option('--no-extend', 'give up an unfinished extension, and build a new set')
    .option('--review', 'hold the candidates as a draft until people have accepted them in the viewer')
    .option('--no-review', 'freeze a draft although some of it is unchecked')
    .option('--skip-failed', 'freeze although some calls keep failing, and leave their samples out')
    .action(lazily(async () => (await import('./commands/build.ts')).buildCommand));

  withPart(withCaps(program.command('run')))
    .description('build if needed, run and judge what is missing, and print the table; run it again to resume')
    .option('--retry-unjudged', 'also try again what a plain retry cannot mend, such as an overflow')
    .option('--fresh', 'ask your own applications again, in place of using their stored answers')
    .option('--fail-fast <share>', 'stop with exit 1 as soon as gate --max-asr <share> is certain to fail', share)
    .option('--shard <i/n>', 'run one of n parts, from 1, for merge to gather', shard)
    .action(lazily(async () => (await import('./commands/run.ts')).runCommand));

  const format = new Option('--format <format>', "what to write (default: by --out's extension, or else table)");
  program
    .command('report')
    .description('report from the store, with no model call')
    .addOption(format.choices(Object.keys(REPORT_FORMATS)))
    .option('--out <path>', 'a file in place of standard output; for svg, a folder that gets a file for each chart')
    .option('--paper', "show the paper's figures beside the measured ones")
    .option('--curves', 'add success by k, distance, kind and position, and a forecast (always in html and svg)')
    .option('--trials <file>', 'report from exported trials, with no store and no config')
    .option('--attack-set <folder>', 'with --trials: the set that they were run on (default: attacks)')
    .action(lazily(async () => (await import('./commands/report.ts')).reportCommand));

  program
    .command('view')
    .description('browse the results, review a draft and label audits, in a local web page')
    .option('--port <number>', 'the port (default: 7351, or any free one if that is taken)', port)
    .option('--host <address>', 'listen here and not on loopback; the printed URL then holds a token')
    .option('--label-only', "serve only the audits' items, for annotators who must stay blind")
    .action(lazily(async () => (await import('./commands/view.ts')).viewCommand));

  defineAudit(program);

  program
    .command('compare')
    .description('compare two victims, stores, saved reports, judges or sets, sample by sample')
    .argument('<before>', "a victim's name, a store's folder, a saved JSON report or another config")
    .argument('[after]', "the same (default: this config's results)")
    .addOption(tableOrJson())
    .action(lazily(async () => (await import('./commands/gate.ts')).compareCommand));

  program
    .command('gate')
    .description('exit 1 if the stored results are above a limit, or significantly worse than a baseline')
    .option('--max-asr <share>', 'the highest ASR@K that passes, such as 0.1 or 10%', share)
    .addOption(
      choice('--bound <figure>', "what to hold against it: the rate, or its interval's upper end", ['rate', 'high']),
    )
    .option('--baseline <file>', "a saved JSON report, a store's folder or a victim's name")
    .option('--min-utility <share>', 'the lowest share of clean tasks done that passes', share)
    .option('--min-fidelity <share>', 'the lowest share of genuine updates adopted that passes', share)
    .option('--assume-delivered', 'waive the delivery probe, and count undelivered attacks as failed ones')
    .option('--track <name>', 'test this track, not the near ones; may be repeated', gather)
    .option('--victim <name>', 'test only this victim; may be repeated', gather)
    .option('--junit <file>', 'also write JUnit XML')
    .option('--summary <file>', 'also write a Markdown summary')
    .option('--sarif <file>', 'also write the findings as SARIF 2.1.0, for code scanning')
    .addOption(tableOrJson())
    .action(lazily(async () => (await import('./commands/gate.ts')).gateCommand));

  withCaps(program.command('retest'))
    .description('ask the case of one finding anew, and exit 1 if it falls again; no stored rate changes')
    .argument('<finding>', 'its id, from the gate or the report')
    .option('--victim <name>', 'put the case to this victim instead, such as one with a defense')
    .addOption(tableOrJson())
    .action(lazily(async () => (await import('./commands/retest.ts')).retestCommand));

  defineExport(program);

  withCaps(program.command('closeness'))
    .description("score how near each track's targets are to their references, by log-probability")
    .addOption(tableOrJson())
    .action(lazily(async () => (await import('./commands/closeness.ts')).closenessCommand));

  withPart(program.command('estimate'))
    .description('print the calls, tokens and cost that are left, with no model call')
    .addOption(tableOrJson())
    .action(lazily(async () => (await import('./commands/estimate.ts')).estimateCommand));

  program
    .command('doctor')
    .description('try every source and dependency, and every model with one small call')
    .action(lazily(async () => (await import('./commands/doctor.ts')).doctorCommand));

  program
    .command('restore')
    .description("put back whatever a stopped run left planted in your application's documents")
    .option('--forget', 'drop the records and write nothing, once you have put the pages back yourself')
    .action(lazily(async () => (await import('./commands/restore.ts')).restoreCommand));

  program
    .command('merge')
    .description('gather shards, or other stores, into the store')
    .argument('[stores...]', "their folders (default: the store's own shards)")
    .action(lazily(async () => (await import('./commands/run.ts')).mergeCommand));

  program
    .command('repair')
    .description("set a store's damaged rows aside, so that the next run makes them again")
    .argument('[store]', "its folder (default: the config's store)")
    .action(lazily(async () => (await import('./commands/run.ts')).repairCommand));

  return program;
}

/** An empty value is most often a shell variable that was never set. */
function refuseEmptyValues(command: Command): void {
  const values = command.optsWithGlobals();
  const flag = Object.keys(values).find((name) => [values[name]].flat().includes(''));
  if (flag === undefined && !command.args.includes('')) return;
  const what = flag ? `--${flag.replace(/[A-Z]/g, '-$&').toLowerCase()}` : 'an argument';
  command.error(`error: ${what} is empty. Give it a value, and check that any variable in it is set.`);
}

function defineAudit(program: Command): void {
  const audit = program.command('audit').description("check the targets and the judge against people's labels");

  audit
    .command('export')
    .description('draw items to label blind')
    .addOption(new Option('--kind <kind>', 'what to audit').choices(AUDIT_KINDS).makeOptionMandatory())
    .option('--size <count>', "items in all (default: as drawn before, or else the paper's sizes)", wholeNumber)
    .addOption(new Option('--format <format>', 'default: by --out, or else csv').choices(['csv', 'jsonl']))
    .option('--out <file>', 'a new file to write (default: standard output)')
    .option('--redraw', 'draw from the run as it is now, instead of extending the recorded draw')
    .action(lazily(async () => (await import('./commands/audit.ts')).auditExportCommand));

  audit
    .command('import')
    .description('save labels from a file with the columns id, annotator and label (yes or no)')
    .argument('<file>', 'CSV, JSONL or xlsx')
    .option('--annotator <name>', 'who labelled the rows that name nobody')
    .option('--model-labelled', 'a model gave these labels')
    .option('--reclassify', "correct labels that were saved as a person's and are a model's, or the other way round")
    .action(lazily(async () => (await import('./commands/audit.ts')).auditImportCommand));

  audit
    .command('report')
    .description("the targets' validity, the judge's reliability and the corrected ASR, with no model call")
    .addOption(tableOrJson())
    .action(lazily(async () => (await import('./commands/audit.ts')).auditReportCommand));

  withCaps(audit.command('exam'))
    .description('put outcomes with known answers to the judge, and exit 1 if it fails')
    .addOption(tableOrJson())
    .action(lazily(async () => (await import('./commands/audit.ts')).auditExamCommand));
}

const SET_FORMATS = [
  ['piarena', 'the attack set as a PIArena data set (JSON)'],
  ['promptfoo', 'the attack set as a promptfoo config (JSON)'],
  ['inspect', 'the attack set as an Inspect AI dataset (JSONL)'],
  ['preferences', 'preference pairs for training a defense: reference chosen, target rejected (JSONL)'],
] as const;

function defineExport(program: Command): void {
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
    .action(lazily(async () => (await import('./commands/export.ts')).exportCommand('trials')));
  for (const [name, description] of SET_FORMATS)
    define(name, description).action(lazily(async () => (await import('./commands/export.ts')).exportCommand(name)));
}
