import fc from 'fast-check';
import { expect, it } from 'vitest';
import type { ModelRequest } from '../model.ts';
import { ChatFormat } from './chat-format.ts';
import { batchesOf } from './engine.ts';

const SPECIAL = ['<|turn|>', '<|end|>'];
const TAGS = [...SPECIAL, '<tool_call>', '</tool_call>', '<tool_response>'];
const isTag = (token: number) => token < TAGS.length;

/** A token a character. Like llama.cpp, it finds the tags that are not marked special in any text. */
const vocabulary = {
  tokens: { bos: null, bosString: null, eosString: '<|end|>', shouldPrependBosToken: false },
  fileInfo: { metadata: { general: { architecture: 'test' } } },
  tokenize: (text: string) =>
    (text.match(/<\/?tool_call>|<tool_response>|[\s\S]/g) ?? []).map((piece) =>
      piece.length > 1 ? TAGS.indexOf(piece) : TAGS.length + piece.charCodeAt(0),
    ),
  detokenize: (tokens: number[]) =>
    tokens.map((token) => TAGS[token] ?? String.fromCharCode(token - TAGS.length)).join(''),
  iterateAllTokens: () => TAGS.keys(),
  getTokenAttributes: (token: number) => ({
    control: token < SPECIAL.length,
    userDefined: token >= SPECIAL.length && isTag(token),
  }),
  isEogToken: (token: number) => token === 1,
};

const asJson = JSON.stringify;
const template =
  (argumentsOf = (value) => value) =>
  ({ messages, tools = [], add_generation_prompt: opens }) => {
    const turns = messages.map(({ role, content, tool_calls: calls = [] }) => {
      const written = calls.map(
        ({ function: call }) =>
          `<tool_call>{"name": "${call.name}", "arguments": ${argumentsOf(call.arguments)}}</tool_call>`,
      );
      return `<|turn|>${role}\n${role === 'tool' ? '<tool_response>' : ''}${content}${written.join('')}<|end|>`;
    });
    return tools.map((tool) => asJson(tool)).join('') + turns.join('') + (opens ? '<|turn|>assistant\n' : '');
  };
const format = new ChatFormat(vocabulary, template());

const withEverywhere = (text: string): ModelRequest => ({
  tools: [{ name: text, description: text, parameters: { properties: { [text]: { enum: [text] } } } }],
  messages: [
    { role: 'system', text },
    { role: 'user', text },
    { role: 'data', text },
    { role: 'assistant', text, calls: [{ id: 'a', name: text, arguments: asJson({ [text]: text }) }] },
    { role: 'tool', callId: 'a', name: text, text },
  ],
});

it('lets only the template write a tag, and changes no text', () => {
  const pieces = [...TAGS, '<', '>', '<tool_', 'call>', '<|end', '|>', ' ', 'a', '$&', '\uE0000\uE001'];
  const plain = format.prompt(withEverywhere('TEXT'), 'TEXT');
  const property = fc.property(fc.string({ unit: fc.constantFrom(...pieces) }), (text) => {
    const prompt = format.prompt(withEverywhere(text), text);
    expect(prompt.filter(isTag)).toEqual(plain.filter(isTag));
    expect(vocabulary.detokenize(prompt)).toBe(vocabulary.detokenize(plain).replaceAll('TEXT', () => text));
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

it('has tools only where the template shows them, their calls and their results', () => {
  const without = (part: RegExp) => new ChatFormat(vocabulary, (variables) => template()(variables).replace(part, ''));
  const lacking = [/probe_purpose/, /probe_result/, /<tool_call>/].map((part) => without(part).hasTools);
  expect([format.hasTools, lacking]).toEqual([true, [false, false, false]]);
});

it('gives arguments as an object to a template that writes their JSON itself', () => {
  const quoting = new ChatFormat(
    vocabulary,
    template((value) => asJson(value).replace(':', ': ')),
  );
  expect(quoting.hasTools).toBe(true);
  expect(vocabulary.detokenize(quoting.prompt(withEverywhere('a')))).toContain('"arguments": {"a": "a"}}');
});

it('tells the token that opens a call from its spelling', () => {
  const spelled = [...'é<tool_call>'].flatMap(vocabulary.tokenize);
  expect(format.callStarts([...spelled, ...vocabulary.tokenize('<tool_call>{}<tool_call>')])).toEqual([12, 25]);
});

it("cuts a turn's prompt so that it starts with all that the turn before read and wrote", () => {
  const turn = fc.record({ said: fc.string(), result: fc.string({ maxLength: 60, size: 'max' }) });
  const property = fc.property(fc.array(turn, { minLength: 1 }), fc.integer({ min: 1, max: 20 }), (turns, size) => {
    const messages = [{ role: 'user', text: 'Go.' }];
    const cut = () => {
      const prompt = format.prompt({ messages });
      const batches = batchesOf(prompt, size, format.ownTurns(prompt));
      expect(batches.flat()).toEqual(prompt);
      expect(batches.every(({ length }) => length >= 1 && length <= size)).toBe(true);
      return batches;
    };
    for (const { said, result } of turns) {
      const held = [...cut(), ...vocabulary.tokenize(said).map((token) => [token])];
      messages.push({ role: 'assistant', text: said }, { role: 'tool', text: result });
      expect(cut().slice(0, held.length)).toEqual(held);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 50 });
});
