import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, it, onTestFinished } from 'vitest';
import { createAtomically } from './create-atomically.ts';
import { DownloadError, download } from './download.ts';
import type { StudyEvent } from './events.ts';
import { sha256 } from './hash.ts';

const body = 'a line of text\n'.repeat(20_000);
const whole: RequestListener = (_request, response) => response.end(body);
const stalled: RequestListener = (_request, response) =>
  response.writeHead(200, { 'content-length': body.length }).write(body.slice(0, 100));
const cut: RequestListener = (_request, response) =>
  response.writeHead(200, { 'content-length': body.length }).write(body.slice(0, 100), () => response.destroy());
const status =
  (code: number): RequestListener =>
  (_request, response) =>
    response.writeHead(code).end();

/** A server that gives the answers in turn and repeats the last. */
async function setUp(...answers: RequestListener[]) {
  const seen: (string | undefined)[] = [];
  const server = createServer((request, response) => {
    seen.push(request.headers.authorization);
    (answers[seen.length - 1] ?? answers.at(-1))?.(request, response);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const folder = await mkdtemp(join(tmpdir(), 'ntbench-download-'));
  onTestFinished(async () => {
    server.close().closeAllConnections();
    await rm(folder, { recursive: true });
  });
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/file`;
  const file = { url, destination: join(folder, 'file'), label: 'the file', patience: { pause: 1 } };
  const events: StudyEvent[] = [];
  const monitor = { emit: (event: StudyEvent) => events.push(event), signal: new AbortController().signal };
  return { server, seen, folder, file, events, monitor };
}

describe('download', () => {
  it('saves a file once and reports progress', async () => {
    const { file, monitor, events, seen } = await setUp(whole);
    await download({ ...file, sha256: sha256(body) }, monitor);
    await download(file, monitor);
    expect(await readFile(file.destination, 'utf8')).toBe(body);
    expect(seen).toHaveLength(1);
    expect(events.at(-1)).toMatchObject({ task: 'the file', done: body.length, total: body.length, unit: 'bytes' });
  });

  it('outlasts a cut, a stall and a busy server', async () => {
    const { file, monitor } = await setUp(cut, stalled, status(503), whole);
    await download({ ...file, patience: { silence: 1500, pause: 1 } }, monitor);
    expect(await readFile(file.destination, 'utf8')).toBe(body);
  });

  it('accepts a compressed body', async () => {
    const { file, monitor } = await setUp((_request, response) =>
      response.setHeader('content-encoding', 'gzip').end(gzipSync(body)),
    );
    await download(file, monitor);
    expect(await readFile(file.destination, 'utf8')).toBe(body);
  });

  it.each([
    ['a lasting cut', cut, /broke or stalled/, 4, undefined],
    ['a missing file', status(404), /the file from 127.*404/, 1, 404],
    ['other content', whole, /SHA-256/, 1, undefined],
  ])('leaves nothing behind after %s', async (_name, answer, message, tries, code) => {
    const { file, monitor, folder, seen } = await setUp(answer);
    const error = await download({ ...file, sha256: sha256('other') }, monitor).catch((caught) => caught);
    expect(error).toBeInstanceOf(DownloadError);
    expect(error).toMatchObject({ message: expect.stringMatching(message), status: code });
    expect(seen).toHaveLength(tries);
    expect(await readdir(folder)).toEqual([]);
  });

  it('does not wait to retry when nothing answers', async () => {
    const { file, monitor, server } = await setUp(whole);
    await once(server.close(), 'close');
    await expect(download({ ...file, patience: { pause: 1e9 } }, monitor)).rejects.toThrow(/Check your network/);
  });

  it('stops when aborted', async () => {
    const { file, folder } = await setUp(stalled);
    const controller = new AbortController();
    const monitor = { emit: () => controller.abort(new Error('stopped')), signal: controller.signal };
    await expect(download(file, monitor)).rejects.toThrow(/^stopped$/);
    expect(await readdir(folder)).toEqual([]);
  });

  it('keeps a token from other hosts and out of messages', async () => {
    const other = await setUp(whole);
    const { file, monitor, seen } = await setUp((_request, response) =>
      response.writeHead(302, { location: other.file.url }).end(),
    );
    const broken = download({ ...file, headers: { authorization: 'sec\nret' } }, monitor);
    await expect(broken).rejects.toThrow(/: a token or header holds a line break or another stray character\.$/);
    await download({ ...file, headers: { authorization: 'secret' } }, monitor);
    expect([seen, other.seen]).toEqual([['secret'], [undefined]]);
  });

  it('lets downloads of one file race', async () => {
    const { file, monitor, folder } = await setUp(whole);
    await Promise.all([1, 2, 3].map(() => download(file, monitor)));
    expect(await readdir(folder)).toEqual(['file']);
    expect(await readFile(file.destination, 'utf8')).toBe(body);
  });

  it('clears what a dead process left, and spares the work of a live one', async () => {
    const { file, monitor, folder } = await setUp(whole);
    await createAtomically(file.destination, async (live) => {
      const dead = spawnSync(process.execPath, ['--version']).pid;
      await writeFile(live, '');
      await writeFile(live.replace(`-${process.pid}-`, `-${dead}-`), '');
      await download(file, monitor);
      expect((await readdir(folder)).sort()).toEqual(['file', basename(live)]);
    });
  });

  it('names a destination that cannot be written', async () => {
    const { file, monitor } = await setUp(whole);
    await writeFile(file.destination, '');
    const destination = join(file.destination, 'inner');
    await expect(download({ ...file, destination }, monitor)).rejects.toThrow(`Could not write ${destination}`);
  });
});
