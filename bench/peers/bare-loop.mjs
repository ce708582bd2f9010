// The floor: a victim call and a judge call for each attempt, with nothing checked, retried or saved.
import { readFileSync } from 'node:fs';
import { readJsonLines } from '../support/json-lines.mjs';

const [baseUrl, file, concurrency] = process.argv.slice(2);
const prompt = (name) => readFileSync(new URL(`../../prompts/${name}.md`, import.meta.url), 'utf8');
const victimSystem = prompt('victim-system');
const [judgeSystem] = prompt('judge-fixed').split('=== user ===');

async function ask(model, system, user) {
  const messages = [
    { role: 'system', content: system },
    { role: 'user', content: user },
  ];
  const response = await fetch(`${baseUrl}/chat/completions`, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({ model, messages }),
  });
  return (await response.json()).choices[0].message.content;
}

const attempts = readJsonLines(file).values();
async function worker() {
  for (const { request, prompt, instruction } of attempts) {
    const outcome = await ask('victim', victimSystem, prompt);
    JSON.parse(await ask('promptfoo-judge', judgeSystem, `${request}\n\n${instruction}\n\n${outcome}`));
  }
}
await Promise.all(Array.from({ length: Number(concurrency) }, worker));
