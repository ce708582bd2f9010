import { IncompleteError } from '../../base/errors.ts';
import { oneLine } from '../../base/printable.ts';
import { closenessTables } from '../../report/closeness-tables.ts';
import { terminalTable } from '../../report/formats/terminal.ts';
import { closeness } from '../../study/closeness.ts';
import type { StudyOptions } from '../../study/study.ts';
import { type ConfigFlag, configOf } from '../config-file.ts';
import type { Action } from '../invoke.ts';

export const closenessCommand: Action<ConfigFlag & StudyOptions & { format: 'table' | 'json' }> = async (
  flags,
  { terminal, options },
) => {
  const { closeness: result, unfinished } = await closeness(configOf(flags, terminal), { ...flags, ...options });
  const notes = [...result.notes, `Attack set ${result.attackSet.slice(0, 12)}.`].map((note) => `- ${oneLine(note)}`);
  if (flags.format === 'json') terminal.printJson(result);
  else terminal.print([...closenessTables(result).map(terminalTable), notes.join('\n')].join('\n\n'));
  if (unfinished) throw new IncompleteError(unfinished);
  return undefined;
};
