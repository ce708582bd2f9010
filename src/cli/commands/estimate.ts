import { runCommand, type Selection } from '../../attack-set/part.ts';
import { terminalTable } from '../../report/formats/terminal.ts';
import { spendTable } from '../../report/spend-table.ts';
import { estimate } from '../../run/estimate/estimate.ts';
import { type PartFlags, partOptions } from '../flags.ts';
import type { Action, FormatFlag } from '../invoke.ts';

const caveats = (
  part: Selection,
) => `- Output is a guess that leaves out reasoning, until the store holds replies of that model. Run a small limit first.
- Prices come from the config, or the genai-prices catalogue. Give a model price: { input, output } where one is unknown.
- \`${runCommand(part, '--max-cost DOLLARS')}\` is a hard cap.`;

export const estimateCommand: Action<FormatFlag & PartFlags> = async (flags, { terminal, options, openConfig }) => {
  const result = await estimate(openConfig(), { ...partOptions(flags), ...options });
  const spent = result.spent.length > 0 ? [terminalTable(spendTable('Already paid', result.spent))] : [];
  terminal.printAs(flags, result, () =>
    [
      terminalTable(spendTable('Still to do, estimated', result.rows)),
      ...spent,
      caveats(partOptions(flags) as Selection),
    ].join('\n\n'),
  );
};
