import { mkdtempSync, readdirSync, readFileSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Writable } from 'node:stream';
import { expect, it, onTestFinished } from 'vitest';
import { privateName } from '../base/create-atomically.ts';
import { writeFolder, writeOutput, writeStream } from './output.ts';

function folder() {
  const path = mkdtempSync(join(tmpdir(), 'ntbench-'));
  onTestFinished(() => rmSync(path, { recursive: true }));
  return path;
}

function slowStream(written, isTTY = false) {
  const write = (chunk, _encoding, done) => setImmediate(() => done(void written.push(String(chunk))));
  return Object.assign(new Writable({ write }), { isTTY });
}

it('makes a piece only once the last is written', async () => {
  const log = [];
  function* pieces() {
    for (const piece of ['a', 'b']) {
      log.push(`make ${piece}`);
      yield piece;
    }
  }
  await writeStream(pieces(), slowStream(log));
  expect(log).toEqual(['make a', 'a', 'make b', 'b']);
});

it('spells out escapes for a terminal, and only there', async () => {
  const written = [];
  for (const isTTY of [true, false]) await writeStream(['\u001b[2J\u009b\r\n'], slowStream(written, isTTY));
  expect(written).toEqual(['\\u001b[2J\\u009b\n', '\u001b[2J\u009b\r\n']);
});

it('keeps the old file when the new one fails', async () => {
  const home = join(folder(), 'new');
  await writeOutput('old', join(home, 'file'));
  function* failing() {
    yield 'half';
    throw new Error('broken');
  }
  await expect(writeOutput(failing(), join(home, 'file'))).rejects.toThrow('broken');
  expect([readdirSync(home), readFileSync(join(home, 'file'), 'utf8')]).toEqual([['file'], 'old']);
});

it('clears away what a killed write left', async () => {
  const home = folder();
  const leftover = privateName(join(home, 'file'));
  writeFileSync(leftover, 'half');
  utimesSync(leftover, 0, 0);
  await writeOutput('whole', join(home, 'file'));
  expect(readdirSync(home)).toEqual(['file']);
});

it('tells a file from a folder', async () => {
  const home = folder();
  const [file] = await writeFolder([['a.svg', 'text']], home);
  await expect(writeOutput('text', home)).rejects.toThrow('Name a file.');
  await expect(writeFolder([], file)).rejects.toThrow('Name a folder.');
});
