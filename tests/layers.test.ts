import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, sep } from 'node:path';
import { expect, it } from 'vitest';

const root = join(import.meta.dirname, '..');
const table = readFileSync(join(root, 'docs/architecture.md'), 'utf8');
const layers = [...table.matchAll(/^\| `([\w-]+)` /gm)].map(([, folder]) => folder);
const sources = readdirSync(join(root, 'src'), { recursive: true }).filter(
  (path) => path.includes(sep) && path.endsWith('.ts') && !path.endsWith('.test.ts'),
);
const folderOf = (path) => path.split(sep)[0];
const textOf = (path) => readFileSync(join(root, 'src', path), 'utf8');

it('the architecture page lists every folder', () => {
  expect(layers.toSorted()).toEqual([...new Set(sources.map(folderOf))].sort());
});

it('a folder imports only from those above it, types and lazy imports included', () => {
  const imports = sources.flatMap((from) =>
    [...textOf(from).matchAll(/(?:from |import\()'(\.[^']+)'/g)].map(([, to]) => [from, join(dirname(from), to)]),
  );
  const rank = (path) => layers.indexOf(folderOf(path));
  expect(imports.length).toBeGreaterThan(sources.length);
  expect(imports.filter(([from, to]) => rank(to) > rank(from) || rank(to) < 0)).toEqual([]);
});

it('only the command line prints and exits', () => {
  const prints = /\bconsole\.|\bprocess\.(stdout|stderr|exit)\b/;
  expect(sources.filter((path) => folderOf(path) !== 'cli' && prints.test(textOf(path)))).toEqual([]);
});
