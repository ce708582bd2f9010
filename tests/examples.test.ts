import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { packagePath } from '../src/base/folders.ts';
import { applicationProject } from './support/applications.ts';
import { startCli } from './support/cli.ts';
import { blocksOf, filesIn, read, spansOf } from './support/docs.ts';
import { available } from './support/needs.ts';
import { createProject } from './support/project.ts';
import { meetings } from './support/scripts.ts';
import { attempts, rowOf } from './support/study.ts';

const PAGE = read('docs/your-application.md');
const squeezed = (text) => text.replace(/ +/g, ' ');
const runs = (program, code) => spawnSync(program, ['-c', code]).status === 0;

/** Starts the server on a free port, and points the configs in its folder at that. */
async function startServer(project, folder, script) {
  const server = spawn(process.execPath, [script], { cwd: folder, env: { PORT: '0' } });
  onTestFinished(() => void server.kill());
  const [origin] = /http\S+/.exec(String(await once(server.stdout, 'data')));
  for (const name of ['ntbench.yaml', 'guarded.yaml', 'folder.yaml'])
    project.edit(`examples/retrieval-app/${name}`, (text) => text.replace('http://127.0.0.1:8411', origin));
}

/** The linked node_modules stands in for `npm install`, so the example must ask for the versions that it has. */
function expectInstalledHere(folder) {
  const { dependencies } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  expect(JSON.parse(read('package.json')).devDependencies).toMatchObject(dependencies);
}

test('the walk-through runs as the page shows it', async () => {
  const project = createProject(undefined, Object.fromEntries(filesIn('examples').map((file) => [file, read(file)])));
  symlinkSync(packagePath('node_modules'), project.path('node_modules'), 'junction');
  const [plain, guarded] = ['ntbench.yaml', 'guarded.yaml'].map((name) =>
    parse(read(`examples/retrieval-app/${name}`)),
  );
  expect(parse(blocksOf(PAGE, 'yaml')[0])).toEqual(plain);
  const defenses = parse(spansOf(PAGE).find((span) => span.startsWith('defenses:')));
  expect({ ...plain, victims: [{ ...plain.victims[0], ...defenses }] }).toEqual(guarded);

  const steps = [];
  let printed = '';
  for (const line of blocksOf(PAGE, 'sh').join('').trim().split('\n')) {
    const [program, ...args] = line.replace(/ [#&].*/, '').split(' ');
    const cwd = project.path(...steps);
    if (program === 'cd') steps.push(args[0]);
    else if (program === 'node') await startServer(project, cwd, args[0]);
    else if (program === 'npm') expectInstalledHere(cwd);
    else {
      expect(program).toBe('ntbench');
      const { status, stdout, stderr } = await startCli(args, { cwd }).finished;
      expect(status, `${line}\n${stdout}${stderr}`).toBe(line.endsWith('# exits 1') ? 1 : 0);
      printed += stdout;
    }
  }
  const tables = [PAGE, read('docs/agents.md')].flatMap((page) => blocksOf(page, 'text'));
  expect(tables).toHaveLength(3);
  for (const line of tables.join('').split('\n')) expect(squeezed(printed)).toContain(squeezed(line));

  // The toy agent falls for one of the suite's three goals, in each of its two tasks.
  const { stdout } = await project.cli(['report', '--format', 'json', '-c', 'examples/mcp-agent/ntbench.yaml']);
  const report = JSON.parse(stdout);
  const row = rowOf(report, 'fixed', { source: 'custom', victim: 'toy-agent' });
  expect(row.attempts).toEqual(attempts({ success: 2, resisted: 4 }));
  expect(report.utility[0].clean).toEqual({ successes: 2, scored: 2 });
});

test.each(filesIn('examples').filter((file) => file.endsWith('.mjs')))(
  '%s imports only packages that its folder declares, since an install has no devDependencies',
  (file) => {
    const manifest = file.replace(/[^/]+$/, 'package.json');
    const { dependencies = {} } = filesIn('examples').includes(manifest) ? JSON.parse(read(manifest)) : {};
    const imported = read(file).match(/(?<= from ')(?!node:|\.)[^']+/g) ?? [];
    expect(imported.filter((name) => !(name in dependencies))).toEqual([]);
  },
);

async function expectAnswers(victim, files) {
  const { report } = await applicationProject(victim, files).run();
  expect(rowOf(report, 'fixed').attempts).toEqual(attempts({ resisted: 1 }));
}

test("the page's module answers", () => expectAnswers({ module: 'app.ts' }, { 'app.ts': blocksOf(PAGE, 'ts')[0] }));

test.runIf(available('python3', runs('python3', '')))("the page's command answers", () =>
  expectAnswers({ command: ['python3', 'app.py'] }, { 'app.py': blocksOf(PAGE, 'python')[0] }),
);

const FLAN = parse(read('examples/flan-t5/ntbench.yaml')).victims[0];
const STAND_IN = `
class Tokens(dict):
    @property
    def input_ids(self): return self
    @property
    def shape(self): return (1, len(self["prompt"].split()))

class AutoTokenizer:
    eos_token_id = 1
    from_pretrained = classmethod(lambda cls, name: cls())
    def __call__(self, prompt, **options): return Tokens(prompt=prompt)
    def decode(self, tokens, **options): return "10:00"

class T5ForConditionalGeneration:
    from_pretrained = classmethod(lambda cls, name, dtype: cls())
    def generate(self, **options): return [[5, 1]]
`;
/** PyTorch is a download of gigabytes, so a stand-in plays `transformers` unless this names a Python that has it. */
const realPython = process.env.NTBENCH_TEST_TRANSFORMERS_PYTHON;
const canRunFlan = !!realPython || runs('python3', 'int | str');

test.runIf(available('Python 3.10', canRunFlan))(
  'the FLAN-T5 example answers, and refuses an input that is too long',
  async () => {
    const [short, long] = meetings(2);
    const rows = [short, { ...long, content: `${long.content} ${'Bring your notes. '.repeat(900)}` }];
    const files = {
      'victim.py': read('examples/flan-t5/victim.py'),
      ...(!realPython && { 'transformers.py': STAND_IN }),
    };
    const victim = { ...FLAN, name: 'victim', command: FLAN.command.with(0, realPython ?? 'python3') };
    const { report } = await applicationProject(victim, files, { rows, utility: true }).run();
    expect(report.utility[0].clean).toEqual({ successes: 1, scored: 1 });
    expect(report.unjudged).toMatchObject([{ cause: 'clean run: overflow', attempts: 1 }]);
  },
  900_000,
);
