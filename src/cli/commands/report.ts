import { printable } from '../../base/printable.ts';
import { terminalReport } from '../../report/formats/terminal.ts';
import { report } from '../../study/report.ts';
import { type ConfigFlag, configOf } from '../config-file.ts';
import type { Action } from '../invoke.ts';

export const reportCommand: Action<ConfigFlag & { format: 'table' | 'json' }> = async (
  flags,
  { terminal, options },
) => {
  const result = await report(configOf(flags, terminal), options);
  // `JSON.stringify` leaves some control characters raw. Spelled out, they parse to the same value.
  terminal.print(flags.format === 'json' ? printable(JSON.stringify(result, null, 2)) : terminalReport(result));
  if (!result.complete) terminal.say('warning: this study is not complete. `ntbench run` continues it.');
  return undefined;
};
