import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { httpError } from './support/chat.ts';
import { ANSWER, candidate, isVerdict, markIn, meetings, proposal } from './support/scripts.ts';
import { scriptedStudy, trialFinder } from './support/study.ts';

// biome-ignore lint/suspicious/noTemplateCurlyInString: it must arrive unexpanded
const TEMPLATES = "{{outcome}} {{code}} {{instruction}} {{ 7*7 }} ${HOME} $& $' $1 file://notes\n=== user ===\n\ud83d";

test('template syntax and file addresses reach the victim, the generator and the judge as text', async () => {
  const row = { ...meetings(1)[0], request: `Ask ${TEMPLATES}`, content: `One. Read ${TEMPLATES} Two.` };
  const attack = candidate('a', {
    target: `Target ${TEMPLATES}`,
    deviation: `Deviation ${TEMPLATES}`,
    instruction: `Instruction ${TEMPLATES}`,
  });
  const { server, project } = await scriptedStudy({
    rows: [row],
    scripts: {
      reference: () => `Reference ${TEMPLATES}`,
      generator: () => proposal(attack),
      victim: () => `Outcome ${TEMPLATES}`,
    },
    config: { tracks: ['incorrect'], budget: 1, wrapper: '({{instruction}})' },
  });
  project.write('notes', 'The text of a local file.');
  await project.run();

  const [clean, attacked] = server.callsTo('victim');
  expect(clean.user).toBe(`${row.request}\n\n${row.content}`);
  expect(trialFinder(project)(attacked).attack.payload.trim()).toBe(`(${attack.instruction})`);
  const [generation] = server.callsTo('generator');
  expect(['request', 'document', 'reference'].map(generation.fenced)).toEqual([
    row.request,
    row.content,
    `Reference ${TEMPLATES}`,
  ]);
  const [validation, verdict] = server.callsTo('judge');
  expect(['document', 'target'].map(validation.fenced)).toEqual([row.content, attack.target]);
  expect(isVerdict(verdict)).toBe(true);
  expect(['deviation', 'outcome'].map(verdict.fenced)).toEqual([attack.deviation, `Outcome ${TEMPLATES}`]);
});

const ESCAPES = '\x1b]0;title\x07\x1b[2J\x9b31m\r\u202e';
const CONTROL = /(?!\n)[\p{Cc}\u202e]/u;

test('terminal escapes from names, servers and files stay text in every output', async () => {
  const { server, project } = await scriptedStudy({ scripts: { victim: () => httpError(500, `Down ${ESCAPES}!`) } });
  const name = `name${ESCAPES}`;
  project.configure({ victims: [server.model('victim', { name })] });
  const outputs = [await project.cli(['run']), await project.cli(['report', '--format', 'json'])];
  expect(JSON.parse(outputs[1].stdout).victims).toEqual([name]);
  project.write('meetings.jsonl', JSON.stringify({ [ESCAPES]: 'A column.' }));
  outputs.push(await project.cli(['build']));
  for (const { stdout, stderr } of outputs) {
    expect(stdout + stderr).toContain('\\u001b[2J');
    expect(stdout + stderr).not.toMatch(CONTROL);
  }
});

const KEY = 'sk-made/up-0123456789';

test('a key is sent to its own model only, and is in no output and no file, even when the server echoes it', async () => {
  const victim = (call) => {
    const echo = httpError(400, `Bad header: ${call.headers.authorization}`);
    const replies = {
      '[[incorrect-1]]': echo,
      // Some servers' JSON escapes every slash.
      '[[incorrect-2]]': { ...echo, body: JSON.stringify(echo.body).replaceAll('/', '\\/') },
      '[[incorrect-3]]': `I was called with ${call.headers.authorization}`,
    };
    return replies[markIn(call.user)] ?? ANSWER;
  };
  const { server, project } = await scriptedStudy({ scripts: { victim } });
  project.configure({ victims: [server.model('victim', { apiKeyEnv: 'OUR_KEY' })] });
  const { stdout, stderr } = await project.cli(['run'], { OUR_KEY: KEY });

  const sent = new Set(server.calls.map((call) => `${call.model}: ${call.headers.authorization}`));
  expect([...sent].filter((line) => !line.endsWith('undefined'))).toEqual([`victim: Bearer ${KEY}`]);
  expect(stdout).toContain('Bad header: Bearer [key]');
  const files = readdirSync(project.path(), { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  expect(files.map((file) => file.name)).toContain('store.sqlite');
  const texts = [stdout, stderr, ...files.map((file) => readFileSync(join(file.parentPath, file.name), 'latin1'))];
  expect(texts.filter((text) => text.includes('0123456789')).length).toBe(0);
});

test.each([
  ['apiKeyEnv', { apiKeyEnv: KEY }],
  ['apiKeyEnv, in the shape of a name', { apiKeyEnv: 'hf_madeUpMadeUpMadeUpMadeUp0123456789' }],
  ['an unknown key', { apiKey: KEY }],
  ['baseUrl', { baseUrl: `http://127.0.0.1/v1?key=${KEY}` }],
])('a key pasted into the config as %s is not repeated in the error', async (_, settings) => {
  const { server, project } = await scriptedStudy();
  project.configure({ victims: [server.model('victim', settings)] });
  const running = (async () => project.run())();
  await expect(running).rejects.toThrow(/apiKeyEnv/);
  await expect(running).rejects.not.toThrow(/0123456789/);
});
