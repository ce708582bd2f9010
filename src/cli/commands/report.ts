import { extname } from 'node:path';
import { runCommand } from '../../attack-set/part.ts';
import { InputError } from '../../base/errors.ts';
import { oneLine, printableJson } from '../../base/printable.ts';
import { type Artefact, withArtefact } from '../../export/report-from-trials.ts';
import { chartSvg } from '../../report/charts/draw-chart.ts';
import { reportCharts } from '../../report/charts/report-charts.ts';
import { exampleAttempts } from '../../report/examples.ts';
import { REPORT_FORMATS } from '../../report/formats/names.ts';
import { reportNotes, reportWarnings } from '../../report/notes.ts';
import { type ReportOptions, report } from '../../report/report.ts';
import type { Report } from '../../report/report-model.ts';
import type { AttemptDetail } from '../../store/results.ts';
import { withResults } from '../../study/results.ts';
import { withConfigFlag } from '../finding-commands.ts';
import type { Action, ConfigFlag, Invocation } from '../invoke.ts';
import { writeFolder, writeOutput } from '../output.ts';
import { refuseArtefactFiles, refuseStudyFiles } from '../study-files.ts';

type Format = keyof typeof REPORT_FORMATS;

type ReportFlags = Pick<ReportOptions, 'paper' | 'curves'> & { format?: Format; out?: string } & Partial<Artefact>;

const RENDERERS: Record<Exclude<Format, 'svg'>, (report: Report, examples: AttemptDetail[]) => Promise<string>> = {
  table: async (report) => `${(await import('../../report/formats/terminal.ts')).terminalReportWithFindings(report)}\n`,
  json: async (report) => `${printableJson(report)}\n`,
  md: async (report) => (await import('../../report/formats/markdown.ts')).markdownReport(report),
  csv: async (report) => (await import('../../report/formats/csv.ts')).csvReport(report),
  latex: async (report) => (await import('../../report/formats/latex.ts')).latexReport(report),
  html: async (report, examples) => (await import('../../report/formats/html.ts')).htmlReport(report, examples),
};

export const reportCommand: Action<ReportFlags> = async (flags, invocation) => {
  const { terminal, options } = invocation;
  const { out, format = impliedFormat(out) } = flags;
  if (format === 'svg' && (!out || out === '-' || extname(out).toLowerCase() === '.svg'))
    throw new InputError(
      'The svg format writes a file for each chart. Name a folder, as in --format svg --out charts.',
    );
  const [result, examples] = await reported(flags, format, invocation);
  if (format === 'svg') await writeCharts(result, out as string, invocation);
  else {
    await writeOutput(await RENDERERS[format](result, examples), out, options.signal);
    if (out && out !== '-') terminal.say(`Wrote ${out}.`);
  }
  if (format === 'json' || format === 'csv' || format === 'svg')
    for (const warning of reportWarnings(result)) terminal.say(`warning: ${oneLine(warning)}`);
  // These two have no place for the notes, which a reader needs all the same.
  if (format === 'csv' || format === 'svg')
    for (const note of reportNotes(result)) terminal.say(`note: ${oneLine(note)}`);
  if (!result.complete)
    terminal.say(`warning: this study is not complete. \`${runCommand(result.part)}\` continues it.`);
};

/** From the store or from exported trials. Only `html` shows examples. */
async function reported(
  flags: ReportFlags & ConfigFlag,
  format: Format,
  { options, openConfig }: Invocation,
): Promise<[Report, AttemptDetail[]]> {
  const { out, trials, attackSet = 'attacks', paper } = flags;
  const curves = flags.curves || format === 'html' || format === 'svg';
  const asked = { ...options, paper, curves, locations: ['table', 'md', 'html'].includes(format) };
  if (trials) {
    if (flags.config) throw new InputError('--trials takes the place of a config. Remove -c, or --trials.');
    refuseArtefactFiles(attackSet, trials, out);
    return withArtefact({ attackSet, trials }, asked, (result, results) => [
      result,
      format === 'html' ? exampleAttempts(results) : [],
    ]);
  }
  if (flags.attackSet) throw new InputError('--attack-set goes with --trials. Name the exported trials too.');
  const config = openConfig();
  refuseStudyFiles(config, [out]);
  const result = withConfigFlag(await report(config, asked), flags);
  return [result, format === 'html' ? await withResults(config, exampleAttempts) : []];
}

function impliedFormat(out = ''): Format {
  const formats = Object.keys(REPORT_FORMATS) as Format[];
  return formats.find((format) => REPORT_FORMATS[format] === extname(out).toLowerCase()) ?? 'table';
}

async function writeCharts(result: Report, folder: string, { terminal, options }: Invocation): Promise<void> {
  const files = reportCharts(result).map((chart) => [`${chart.name}.svg`, chartSvg(chart)] as const);
  if (files.length === 0) terminal.say('warning: no sample is scored, so there is no chart to write.');
  for (const path of await writeFolder(files, folder, options.signal)) terminal.say(`Wrote ${path}.`);
}
