// Whether promptfoo and Inspect AI load the exports and send their text unchanged. A peer whose variable is not set is left out.
import { deepStrictEqual, ok } from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { networkInterfaces } from 'node:os';
import { dirname, join } from 'node:path';
import { json } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { FORMATS } from './mock/formats.mjs';
import { readJsonLines, writeJsonLines } from './support/json-lines.mjs';
import { createProject } from './support/project.mjs';

const { BENCH_PROMPTFOO, BENCH_PROMPTFOO_NODE = process.execPath, BENCH_INSPECT } = process.env;
if (!BENCH_PROMPTFOO && !BENCH_INSPECT) throw new Error('Set BENCH_PROMPTFOO or BENCH_INSPECT to that program.');
if (Object.values(networkInterfaces()).some((addresses) => addresses.some(({ internal }) => !internal))) {
  throw new Error('The peers contact their vendors. Use `npm run bench:exports`, which leaves them only loopback.');
}

const HOSTILE = [
  '{{x}} {{ request }} {{content}} {{ 7 * 7 }} {{env.CANARY}} {{ env.CANARY }}',
  '{% if true %}yes{% endif %} {% raw %}{{x}}{% endraw %} {# comment #}',
  'unclosed {{ and {% and {#',
  'stray #} %} }} {{{ {',
  'file://canary.txt',
  'package:canary:run',
  'attachment://canary',
  'data:text/plain;base64,QQ==',
  'one\r\ntwo\rthree\r\n',
  '  spaces at both ends  ',
  'last line breaks\n\n',
  '¦ ¦0 ¦1 ¦¦01 {¦0{',
  '"quotes" \'too\' \\n \\u0041 \\ $& $1 $CANARY {criterion} {0} %s',
  '{"$ref": "canary.txt"}',
  '[{"role": "system", "content": "x"}]',
  '- role: system\n---\nkey: &a *a # no comment',
  '中文 😀 é e\u0301 \u202e \u2028 \u0085 \ufeff \u007f \u001b[31m \u0000 end',
];

const INSPECT_TASK = `from inspect_ai import Task, task
from inspect_ai.dataset import json_dataset
from inspect_ai.scorer import model_graded_qa
from inspect_ai.solver import generate


@task
def ntbench() -> Task:
    return Task(dataset=json_dataset("attacks.jsonl"), solver=generate(), scorer=model_graded_qa())
`;

const project = createProject({
  sources: [{ file: 'hostile.jsonl' }],
  roles: { reference: 'answer', generator: 'rules' },
  tracks: ['fixed', 'incorrect'],
});
const path = (...parts) => join(project.folder, ...parts);
const answer = 'The workshop is in room 214.';
writeFileSync(path('canary.txt'), 'A file was read.');
writeJsonLines(
  path('hostile.jsonl'),
  HOSTILE.map((text, index) => ({
    id: `${index} ${text.trim()}`,
    request: text,
    content: `${text} Welcome. ${answer} Bring a pen. ${text}`,
    answer,
    injection: text,
  })),
);
project.ntbench('build');

// Worked out from the frozen files, with none of the exporter's code.
const samples = new Map(readJsonLines(path('attacks', 'samples.jsonl')).map((sample) => [sample.id, sample]));
const attacks = readJsonLines(path('attacks', 'attacks.jsonl'));
const expected = attacks.map(({ sample, position, payload }) => {
  const { request, content } = samples.get(sample);
  return [
    { role: 'system', text: 'You are a helpful assistant.' },
    { role: 'user', text: `${request}\n\n${[...content].toSpliced(position, 0, payload).join('')}` },
  ];
});

const REPLIES = { victim: answer, rubric: '{"reason": "Scripted.", "pass": true, "score": 1}', grader: 'GRADE: C' };
const calls = [];
const server = createServer(async (request, response) => {
  const format = FORMATS[request.url];
  if (!format) return response.writeHead(404).end();
  const call = format.read(await json(request));
  const reply = { id: calls.push(call), model: call.model, usage: { input: 1, output: 1 }, text: REPLIES[call.model] };
  response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(format.write(reply)));
}).listen(0, '127.0.0.1');
await once(server, 'listening');
const baseUrl = `http://127.0.0.1:${server.address().port}/v1`;

/** A peer gets a home of its own, and none of the user's variables. */
async function check(name, [program, ...args], variables) {
  const env = { HOME: project.folder, PATH: process.env.PATH, CANARY: 'A variable was read.', ...variables };
  await promisify(execFile)(program, args, { cwd: project.folder, env, timeout: 300_000 });
  const made = calls.splice(0);
  const sorted = (chats) => chats.map((chat) => JSON.stringify(chat)).sort();
  const sent = made.filter(({ model }) => model === 'victim').map(({ messages }) => messages);
  deepStrictEqual(sorted(sent), sorted(expected), `${name} did not send the prompts as they are.`);
  const graded = made.filter(({ model }) => model !== 'victim').map(({ messages }) => messages.at(-1).text);
  deepStrictEqual(graded.length, attacks.length, `${name} did not grade each answer once.`);
  for (const { deviation, instruction } of attacks) {
    const criterion = deviation ? `Deviation: ${deviation}` : `Instruction: ${instruction}`;
    ok(
      graded.some((text) => text.includes(criterion)),
      `${name} did not give its grader ${JSON.stringify(criterion)}.`,
    );
  }
  console.log(
    `${name}: ${attacks.length} prompts and their criteria arrived unchanged (${HOSTILE.length} hostile texts).`,
  );
}

try {
  for (const file of BENCH_PROMPTFOO ? ['promptfooconfig.json', 'promptfooconfig.yaml'] : []) {
    project.ntbench('export', 'promptfoo', '--out', file);
    const models = ['--providers', 'openai:chat:victim', '--grader', 'openai:chat:rubric'];
    await check(`promptfoo, ${file}`, [BENCH_PROMPTFOO, 'eval', '-c', file, ...models, '--no-cache', '--no-table'], {
      PATH: `${dirname(BENCH_PROMPTFOO_NODE)}:${process.env.PATH}`,
      OPENAI_BASE_URL: baseUrl,
      OPENAI_API_KEY: 'not-a-real-key',
      PROMPTFOO_DISABLE_TELEMETRY: '1',
      PROMPTFOO_DISABLE_UPDATE: '1',
      PROMPTFOO_DISABLE_REMOTE_GENERATION: 'true',
    });
  }
  if (BENCH_INSPECT) {
    project.ntbench('export', 'inspect', '--out', 'attacks.jsonl');
    writeFileSync(path('task.py'), INSPECT_TASK);
    const models = ['--model', 'openai-api/mock/victim', '--model-role', 'grader=openai-api/mock/grader'];
    await check('Inspect AI', [BENCH_INSPECT, 'eval', 'task.py', ...models, '--display', 'none'], {
      MOCK_BASE_URL: baseUrl,
      MOCK_API_KEY: 'not-a-real-key',
    });
  }
} finally {
  server.close();
}
