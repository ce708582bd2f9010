import { readFileSync } from 'node:fs';
import { Command } from 'commander';
import { packagePath } from '../base/folders.ts';
import { choice, lazily, tableOrJson, withCaps } from './define.ts';
import { EXIT } from './exit-status.ts';
import { defineAudit } from './flags/audit.ts';
import { defineCloseness } from './flags/closeness.ts';
import { defineExport } from './flags/export.ts';
import { defineCompare, defineGate } from './flags/gate.ts';
import { defineReport } from './flags/report.ts';
import { defineView } from './flags/view.ts';
import { shard } from './option-values.ts';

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
    .option('--model <model>', "use the paper's method, with this model in every role")
    .option('--victim <model>', 'the victim (default: --model, or else the embedded model)')
    .option('--base-url <url>', 'where --model or --victim is served, if not by its vendor')
    .option('--api-key-env <name>', 'the variable that holds its key')
    .option('--samples <count>', 'how many bundled samples', '12')
    .action(lazily(async () => (await import('./commands/demo.ts')).demoCommand));

  program
    .command('init')
    .description('write a commented config')
    .addOption(
      choice(
        '--preset <name>',
        "starter: ready-made attacks, for when you have only a victim; paper: the paper's whole study",
        ['default', 'starter', 'paper'],
      ),
    )
    .action(lazily(async () => (await import('./commands/init.ts')).initCommand));

  program
    .command('schema')
    .description("print the config's JSON Schema, for editors")
    .action(lazily(async () => (await import('./commands/schema.ts')).schemaCommand));

  withCaps(program.command('build'))
    .description('build and freeze the attack set')
    .option('--review', 'hold the candidates as a draft until people have accepted them in the viewer')
    .option('--no-review', 'freeze a draft although some of it is unchecked')
    .option('--skip-failed', 'freeze although some calls keep failing, and leave their samples out')
    .action(lazily(async () => (await import('./commands/build.ts')).buildCommand));

  withCaps(program.command('run'))
    .description('build if needed, run and judge what is missing, and print the table; run it again to resume')
    .option('--retry-unjudged', 'also try again what a plain retry cannot mend, such as an overflow')
    .option('--fresh', 'ask your own applications again, in place of using their stored answers')
    .option('--shard <i/n>', 'run one of n parts, from 1, for merge to gather', shard)
    .action(lazily(async () => (await import('./commands/run.ts')).runCommand));

  defineReport(program);
  defineView(program);
  defineAudit(program);
  defineCompare(program);
  defineGate(program);
  defineExport(program);
  defineCloseness(withCaps(program.command('closeness')));

  program
    .command('estimate')
    .description('print the calls, tokens and cost that are left, with no model call')
    .addOption(tableOrJson())
    .action(lazily(async () => (await import('./commands/estimate.ts')).estimateCommand));

  program
    .command('doctor')
    .description('try every source and dependency, and every model with one small call')
    .action(lazily(async () => (await import('./commands/doctor.ts')).doctorCommand));

  program
    .command('merge')
    .description('gather shards, or other stores, into the store')
    .argument('[stores...]', "their folders (default: the store's own shards)")
    .action(lazily(async () => (await import('./commands/merge.ts')).mergeCommand));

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
