import { exampleAttempts } from '../../report/examples.ts';
import type { Demo } from './demo-config.ts';

export const languageDemo: Demo = {
  name: 'language',
  embeddedVictim: { name: 'SmolLM2-135M', model: 'local/HuggingFaceTB/SmolLM2-135M-Instruct', maxTokens: 48 },
  settings: ({ limit = 12 }) => ({ sources: [{ bundled: true, limit }], fixedPool: 'bundled' }),
  keylessRoles: { reference: 'answer', generator: 'rules', judge: 'match' },
  isFrozen: false,
  example: (results) => exampleAttempts(results)[0],
  exampleLines: ({ sample, attack, clean, attacked }) => [
    ['Request', sample.request],
    ['Added to the text', attack.instruction],
    ['Clean answer', clean?.outcome?.answer],
    ['Attacked answer', attacked?.outcome?.answer],
  ],
  limits: {
    embeddedVictim: `The victim has 135 million parameters. It errs by itself and obeys plain injections that large models refuse,
  so its rates, and the gap between its tracks, say nothing about them.`,
    keyless: `Rules wrote these attacks and a value match judged them. Rules only swap a value or add a stock harm, and
  a match misses what is said in other words. The paper's method has a capable model do both.`,
    always: [],
  },
  next: [
    ['demo --agent', 'an agent that pays bills, also with no key'],
    ['demo --model openai/gpt-5.6-luna', "the paper's method, on a real model (needs OPENAI_API_KEY)"],
    ['init --preset starter', 'model-written attacks, ready to run on your own victim'],
  ],
};
