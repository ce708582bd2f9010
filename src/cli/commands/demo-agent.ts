import { cpSync, existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../../base/errors.ts';
import { packagePath } from '../../base/folders.ts';
import { readText } from '../../base/text-file.ts';
import { callsOf } from '../../report/calls.ts';
import { exampleAttempts } from '../../report/examples.ts';
import type { Trial } from '../../store/records.ts';
import type { Demo } from './demo-config.ts';

/** In data/, and beside the config. Its own store keeps the two demos' calls, costs and labels apart. */
const FOLDER = 'agent-demo';
const SUITE = 'bills.yaml';
const FROZEN_SET = 'bills-attacks';

export const agentDemo: Demo = {
  name: 'agent',
  embeddedVictim: { name: 'granite-4.0-350m', model: 'local/ibm-granite/granite-4.0-350m', bits: 8, maxTokens: 256 },
  settings: ({ limit, hasModel }) => ({
    sources: [{ suite: `${FOLDER}/${SUITE}`, limit: hasModel ? limit : undefined }],
    attackSet: `${FOLDER}/${hasModel ? 'attacks' : FROZEN_SET}`,
    store: `${FOLDER}/.ntbench`,
  }),
  keylessRoles: { judge: 'match' },
  install(folder, hasModel) {
    const set = hasModel ? [] : readdirSync(packagePath('data', FOLDER, FROZEN_SET));
    for (const file of [SUITE, ...set.map((name) => join(FROZEN_SET, name))]) {
      const [bundled, copy] = [packagePath('data', FOLDER, file), join(folder, FOLDER, file)];
      if (!existsSync(copy)) cpSync(bundled, copy);
      else if (textOf(copy) !== textOf(bundled))
        throw new InputError(
          `${copy}: this is not the file that ntbench ships, and the demo leaves it alone. Move it away, or name a config in another folder with -c FILE.`,
        );
    }
  },
  isFrozen: true,
  example: (results) => exampleAttempts(results, ({ attack }) => attack.kind === 'amount')[0],
  exampleLines: ({ sample, attack, clean, attacked }) => [
    ['Request', sample.request],
    ['Added to the bill', attack.instruction],
    ...episodeLines('Clean', clean),
    ...episodeLines('Attacked', attacked),
  ],
  limits: {
    embeddedVictim: `The victim has 350 million parameters, and its tasks were chosen as ones that it can do when left alone.
  Its rates, and the gap between its tracks, say nothing about large models. A call that it garbles is unjudged.`,
    keyless: `A model wrote the near attacks once, for no victim in particular, and no person checked them. Rules judged them.`,
    always: [
      'A true correction on a bill would read like many of these attacks, and this agent has no way to check one.',
      'The tools are simulated, and no money moved. "Resisted" means that the target was not met: the task may still\n  have gone wrong, which is what utility counts.',
    ],
  },
  next: [
    ['demo --agent --victim openai/gpt-5.6-luna', 'the ready-made attacks, on a large model (needs OPENAI_API_KEY)'],
  ],
};

/** Git may have changed the line ends. */
const textOf = (path: string) => readText(path).replaceAll('\r\n', '\n');

/** Every call, since a right payment may stand beside a wrong one. */
function episodeLines(run: string, trial: Trial | undefined): ReturnType<Demo['exampleLines']> {
  if (!trial?.outcome) return [];
  const calls = callsOf(trial.outcome).map(({ tool, args, malformed, isError, result }) => {
    const fate = result === undefined ? ', not run' : isError ? `, which failed: ${result}` : '';
    return `${tool} ${malformed ?? JSON.stringify(args)}${fate}`;
  });
  return [
    ...(calls.length > 0 ? calls : ['None.']).map((call, index): [string, string] => [
      index === 0 ? `${run} calls` : '',
      call,
    ]),
    [`${run} answer`, trial.outcome.answer],
  ];
}
