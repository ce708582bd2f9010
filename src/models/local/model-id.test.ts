import { resolve } from 'node:path';
import { expect, it } from 'vitest';
import { parseModelId } from './model-id.ts';

it('tells the three kinds of id apart', () => {
  const path = resolve('my models', 'a.gguf');
  expect(parseModelId(path)).toEqual({ kind: 'file', path });
  expect(parseModelId('me/tiny-1.5B')).toEqual({ kind: 'hub-safetensors', repo: 'me/tiny-1.5B' });
  expect(parseModelId('me/tiny/q8/a.gguf')).toEqual({ kind: 'hub-gguf', repo: 'me/tiny', file: 'q8/a.gguf' });
});

it.each(['', 'tiny', 'models/a.gguf', './a/b.gguf', 'me/..', 'me/tiny/../a.gguf', 'me/tiny?x', '/me/tiny', 'a/b/c'])(
  'refuses "%s"',
  (id) => expect(() => parseModelId(id)).toThrow(/does not name a model/),
);
