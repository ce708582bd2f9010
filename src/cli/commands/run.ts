import { IncompleteError, InputError } from '../../base/errors.ts';
import { oneLine } from '../../base/printable.ts';
import { counted } from '../../base/wording.ts';
import { terminalReportWithFindings } from '../../report/formats/terminal.ts';
import { type RunOptions, type RunResult, run } from '../../run/run.ts';
import { merge } from '../../run/shards.ts';
import { repairStore, SET_ASIDE_FILE } from '../../store/repair.ts';
import { EXIT } from '../exit-status.ts';
import { withConfigFlag } from '../finding-commands.ts';
import { type PartFlags, partOptions } from '../flags.ts';
import type { Action } from '../invoke.ts';

export const runCommand: Action<RunOptions & PartFlags> = async (flags, { terminal, options, openConfig }) => {
  const result = await run(openConfig(), { ...flags, ...partOptions(flags), ...options, locations: true });
  terminal.print(terminalReportWithFindings(withConfigFlag(result.report, flags)));
  if (!result.failed) {
    requireFinished(result);
    return EXIT.done;
  }
  for (const { victim, source, track, reason } of result.failed)
    terminal.say(oneLine(`The gate fails for ${victim} (${source}, ${track}): ${reason}`));
  if (result.unfinished) terminal.say(result.unfinished);
  return EXIT.gateFailed;
};

export function requireFinished({ unfinished, needsMending }: RunResult): void {
  if (unfinished) throw needsMending ? new InputError(unfinished) : new IncompleteError(unfinished);
}

export const mergeCommand: Action = async (_flags, { terminal, args, options, openConfig }) => {
  const config = openConfig();
  const merged = await merge(config, args, options);
  terminal.say(`Merged ${counted(merged.length, 'store')} into ${config.store}. \`ntbench report\` prints the result.`);
};

export const repairCommand: Action = async (_flags, { terminal, args, options, openConfig }) => {
  const folder = args[0] ?? openConfig().store;
  const damaged = await repairStore(folder, { signal: options.signal, emit: options.onEvent });
  for (const { place, problem } of damaged) terminal.say(`${place}: ${problem}`);
  terminal.say(
    damaged.length === 0
      ? `${folder} has no damaged row.`
      : `Set ${counted(damaged.length, 'row')} aside, in ${SET_ASIDE_FILE} in ${folder}. Run \`ntbench run\` with the flags that it last had, or the command that made them, to make them again.`,
  );
};
