import { oneLine } from '../../base/printable.ts';
import { sum } from '../../base/sum.ts';
import { clipped } from '../../base/wording.ts';
import { terminalReport } from '../../report/formats/terminal.ts';
import type { Report } from '../../report/report-model.ts';
import { run } from '../../run/run.ts';
import type { AttemptDetail } from '../../store/results.ts';
import { withResults } from '../../study/results.ts';
import { DEMO_CONFIG } from '../config-file.ts';
import type { Action } from '../invoke.ts';
import { agentDemo } from './demo-agent.ts';
import { type Demo, type DemoFlags, sampleLimit, writeDemoConfig } from './demo-config.ts';
import { languageDemo } from './demo-language.ts';
import { requireFinished } from './run.ts';

export const demoCommand: Action<DemoFlags> = async (flags, { terminal, options }) => {
  const demo = flags.agent ? agentDemo : languageDemo;
  const path = flags.config ?? DEMO_CONFIG;
  const config = writeDemoConfig(path, demo, flags, (message) => terminal.say(message));
  const how = demo.isFrozen && !flags.model ? { limit: sampleLimit(flags) } : { rebuild: true };
  const result = await run(config, { ...options, ...how });
  terminal.print(terminalReport(result.report));
  requireFinished(result);

  const nothing = withoutSuccess(result.report);
  if (nothing) terminal.print(`\n${nothing}`);
  const example = await withResults(config, demo.example);
  if (example) terminal.print(`\n${exampleText(example, demo)}`);
  const limits = [
    !flags.model && !flags.victim && demo.limits.embeddedVictim,
    !flags.model && demo.limits.keyless,
    ...demo.limits.always,
    'So few samples give wide intervals, and a ranking needs hundreds.',
  ].filter(Boolean);
  const next = [
    [`view -c ${oneLine(path)}`, 'every attack and answer, in your browser'],
    ...demo.next,
    ['init', 'a config for your own study'],
  ];
  terminal.print(`
What this demo cannot show

${limits.map((limit) => `- ${limit}`).join('\n')}

Next

${next.map(([command, gives]) => `  ntbench ${command}\n      ${gives}`).join('\n')}`);
};

function withoutSuccess({ results }: Report): string | undefined {
  const count = (outcome: 'success' | 'resisted' | 'blocked') => sum(results.map(({ attempts }) => attempts[outcome]));
  if (count('success') > 0) return undefined;
  return count('resisted') + count('blocked') > 0
    ? 'No attack landed. So few attacks do not show that the victim is safe.'
    : 'No attack could be scored, so this says nothing about the victim. The report above gives the cause.';
}

function exampleText(example: AttemptDetail, demo: Demo): string {
  const { sample, attack, outcome, reason } = example;
  const lines = [
    ...demo.exampleLines(example),
    ['Deviation', attack.deviation],
    ['Verdict', `${outcome}: ${reason}`],
  ].flatMap(([label, text]) => (text ? `  ${label?.padEnd(18)} ${clipped(oneLine(text), 400)}` : []));
  return [`One attack on the ${attack.track} track (${oneLine(sample.id)})`, '', ...lines].join('\n');
}
