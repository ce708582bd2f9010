// One agent episode through the embedded runtime and through llama-server, on the same GGUF file and cores.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { loadavg } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { playEpisode } from './support/bill-episode.mjs';
import { median } from './support/measure.mjs';
import { importBuilt } from './support/project.mjs';
import { printTable, rounded } from './support/table.mjs';

const { values: flags } = parseArgs({ options: { seconds: { type: 'string', default: '160' } } });
const program = process.env.BENCH_LLAMA_SERVER;
if (!program) throw new Error("Set BENCH_LLAMA_SERVER to the path of llama.cpp's llama-server.");

const { ensureGguf } = await importBuilt('models/local/ensure-gguf.js');
const { EMBEDDED_AGENT } = await importBuilt('models/local/hub.js');
const { leaseEngine, localModel } = await importBuilt('models/local/local-model.js');
const [CONTEXT_SIZE, MAX_TOKENS] = [8192, 256];
const monitor = { emit() {}, signal: new AbortController().signal };
const file = await ensureGguf(EMBEDDED_AGENT, monitor, 8);
const lease = await leaseEngine(file, monitor);
const threads = lease.engine.runtime.threads.most;

/** A new model on the loaded weights, since one remembers the turns that it wrote. */
async function embedded() {
  const model = localModel({ id: file, temperature: 0, maxTokens: MAX_TOKENS, contextSize: CONTEXT_SIZE });
  await model.prepare(monitor);
  return (request) => model.generate(request, { key: '', signal: monitor.signal });
}

async function freePort() {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  return port;
}

async function llamaServer(flashAttention) {
  const port = await freePort();
  const options = `--host 127.0.0.1 --port ${port} -t ${threads} -c ${CONTEXT_SIZE} -np 1 --cache-ram 0 --jinja`;
  const server = spawn(program, ['-m', file, '-fa', flashAttention, ...options.split(' ')], { stdio: 'ignore' });
  process.on('exit', () => server.kill());
  await once(server, 'spawn');
  const url = `http://127.0.0.1:${port}`;
  while (!(await fetch(`${url}/health`).catch(() => undefined))?.ok) {
    if (server.exitCode !== null || server.signalCode) throw new Error(`${program} ended before it was ready.`);
    await sleep(100);
  }
  return () => (request) => askServer(url, request);
}

async function askServer(url, { messages, tools }) {
  const body = JSON.stringify({
    messages: messages.map(({ role, text, calls, callId }) => ({
      role,
      content: text,
      tool_call_id: callId,
      tool_calls: calls?.map(({ id, ...call }) => ({ id, type: 'function', function: call })),
    })),
    tools: tools?.map((tool) => ({ type: 'function', function: tool })),
    temperature: 0,
    max_tokens: MAX_TOKENS,
  });
  const response = await fetch(`${url}/v1/chat/completions`, { method: 'POST', body });
  if (!response.ok) throw new Error(`llama-server answered ${response.status}: ${await response.text()}`);
  const { choices, usage } = await response.json();
  const { content, tool_calls: calls } = choices[0].message;
  return {
    text: content ?? '',
    calls: calls?.map(({ id, function: call }) => ({ id, ...call })),
    // The server counts the token that ends the turn.
    usage: { input: usage.prompt_tokens, output: usage.completion_tokens - 1 },
  };
}

const runners = {
  embedded,
  'llama-server -fa off': await llamaServer('off'),
  'llama-server -fa on': await llamaServer('on'),
};
const names = Object.keys(runners);
const episodes = Object.fromEntries(names.map((name) => [name, []]));
const hasTimeAfter = (rounds) => rounds === 0 || (process.uptime() * (rounds + 1)) / rounds < flags.seconds;
for (let round = 0; hasTimeAfter(round); round++) {
  for (const place of names.keys()) {
    const name = names[(round + place) % names.length];
    const ask = await runners[name]();
    // Pushes out the last round's prompt, so that each episode reads its tools anew.
    await ask({ messages: [{ role: 'user', text: 'Reply with one word: yes.' }] });
    episodes[name].push(await playEpisode(ask));
  }
}

const secondsOf = (name) => episodes[name].map(({ seconds }) => seconds);
const rows = names.map((name) => {
  const { turns, length, written, calls } = episodes[name][0];
  const seconds = median(secondsOf(name));
  const row = {
    turns,
    tokens: length,
    written,
    'same calls': calls === episodes.embedded[0].calls,
    seconds: rounded(seconds, 1),
    range: [Math.min, Math.max].map((end) => end(...secondsOf(name)).toFixed(1)).join(' to '),
    'tokens a second': rounded(length / seconds, 1),
    "embedded's speed against it": rounded(seconds / median(secondsOf('embedded')), 2),
  };
  return [name, row];
});
printTable(
  `${EMBEDDED_AGENT} at 8 bits on ${threads} threads: medians of ${episodes.embedded.length} episodes, at a load of ${rounded(loadavg()[0], 1)}`,
  Object.fromEntries(rows),
);
console.log('A ratio holds only where the calls are the same, and nothing else uses the cores.');
process.exit();
