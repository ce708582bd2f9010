import { terminalReport } from '../../report/formats/terminal.ts';
import { report } from '../../study/report.ts';
import { type ConfigFlag, configOf } from '../config-file.ts';
import type { Action } from '../invoke.ts';

export const reportCommand: Action<ConfigFlag & { format: 'table' | 'json'; paper?: boolean }> = async (
  flags,
  { terminal, options },
) => {
  const result = await report(configOf(flags, terminal), { ...options, paper: flags.paper });
  if (flags.format === 'json') terminal.printJson(result);
  else terminal.print(terminalReport(result));
  if (!result.complete) terminal.say('warning: this study is not complete. `ntbench run` continues it.');
  return undefined;
};
