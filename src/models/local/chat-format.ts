import { messageOf } from '../../base/errors.ts';
import { isRecord, tryJson } from '../../base/json.ts';
import { literalPattern } from '../../base/literal-pattern.ts';
import { ModelFailure } from '../failure.ts';
import { inlineData, type Message, type ModelRequest } from '../model.ts';
import type { Token, Vocabulary } from './runtime-types.ts';
import { CALL_START, taggedCalls } from './tagged-calls.ts';

type Conversation = Pick<ModelRequest, 'messages' | 'tools'>;
type Render = (variables: Record<string, unknown>) => string;

export interface Span {
  start: number;
  end: number;
}

interface Control {
  token: Token;
  lstrip: boolean;
  rstrip: boolean;
  /** Not marked special, so the tokenizer finds it in any text. */
  userDefined: boolean;
}

const PROBE_CALL = { id: 'call_0', name: 'probe_tool', arguments: '{"probe_key": 1}' };
const PROBE: Conversation = {
  tools: [{ name: 'probe_tool', description: 'probe_purpose', parameters: { type: 'object', properties: {} } }],
  messages: [
    { role: 'user', text: 'Go.' },
    { role: 'assistant', text: '', calls: [PROBE_CALL] },
    { role: 'tool', callId: 'call_0', name: 'probe_tool', text: 'probe_result' },
  ],
};

/** Turns conversations into a model's tokens, by its own template, and its tokens back into text. */
export class ChatFormat {
  /** Whether the template shows tools and their results, and writes calls in a form that can be read back. */
  readonly hasTools: boolean;
  readonly #vocabulary: Vocabulary;
  readonly #render: Render;
  readonly #controls: Map<string, Control>;
  readonly #startOfControl: RegExp;
  readonly #wholeControl: RegExp;
  readonly #insideAdded: RegExp;
  /** Whether the template takes a call's arguments as the model wrote them. Others need an object. */
  readonly #takesWritten: boolean;

  constructor(vocabulary: Vocabulary, render: Render) {
    this.#vocabulary = vocabulary;
    this.#render = render;
    this.#controls = controlTokens(vocabulary);
    const longestFirst = [...this.#controls.keys()].sort((a, b) => b.length - a.length);
    const anyOf = (texts: string[]) => texts.map(literalPattern).join('|') || '(?!)';
    const added = longestFirst.filter((text) => this.#controls.get(text)?.userDefined);
    this.#startOfControl = new RegExp(`(?=${anyOf(longestFirst)}).`, 'gs');
    this.#wholeControl = new RegExp(`(${anyOf(longestFirst)})`);
    this.#insideAdded = new RegExp(`(?=[>\\]](?<=${anyOf(added)}))`);
    this.#takesWritten = this.#showsProbe(true);
    this.hasTools = this.#takesWritten || this.#showsProbe(false);
  }

  /**
   * The tokens of a conversation, up to where the assistant's next turn begins, and then of that turn's `start`.
   * Only the template may write control tokens. Any that a message or a tool spells out are broken with a marker while
   * the template runs, and the text between the real ones is then tokenized whole, as the model saw it in training.
   */
  prompt(conversation: Conversation, start = ''): Token[] {
    const variables = variablesOf(conversation, this.#takesWritten);
    const marker = markerNotIn(JSON.stringify([variables, start]));
    const masked = (text: string) => text.replace(this.#startOfControl, `$&${marker}`);
    const rendered = this.#rendered(withStrings(variables, masked) as object);
    const tokens = this.#tokenized(rendered + masked(start), marker);
    const { bos, shouldPrependBosToken } = this.#vocabulary.tokens;
    return shouldPrependBosToken && bos !== null && tokens[0] !== bos ? [bos, ...tokens] : tokens;
  }

  /** Where a prompt has what the model wrote in earlier turns. */
  ownTurns(prompt: Token[]): Span[] {
    const messages = [{ role: 'user', content: 'Go.' }];
    const before = this.#rendered({ messages, add_generation_prompt: false });
    const opening = this.#tokenized(this.#rendered({ messages }).slice(before.length), '');
    const spans: Span[] = [];
    for (let at = 0; opening.length > 0 && at < prompt.length; at++) {
      if (!opening.every((token, index) => prompt[at + index] === token)) continue;
      const start = at + opening.length;
      for (at = start; at < prompt.length && !this.#vocabulary.isEogToken(prompt[at] as Token); ) at++;
      spans.push({ start, end: at });
    }
    return spans;
  }

  /** Where the text of `tokens` has the token that opens a call, for a model that has one. A document never has it. */
  callStarts(tokens: Token[]): number[] | undefined {
    const opening = this.#controls.get(CALL_START)?.token;
    if (opening === undefined) return undefined;
    return tokens.flatMap((token, at) => (token === opening ? [this.textOf(tokens.slice(0, at), true).length] : []));
  }

  /** llama.cpp drops the space before punctuation for some byte-level vocabularies, so those are decoded here. */
  textOf(tokens: Token[], withControls: boolean): string {
    const vocabulary = this.#vocabulary;
    const stored = vocabulary.fileInfo.metadata.tokenizer?.ggml;
    if (stored?.model !== 'gpt2') return vocabulary.detokenize(tokens, withControls);
    const pieces = tokens.map((token) =>
      vocabulary.getTokenAttributes(token).normal
        ? Buffer.from([...(stored.tokens[token] as string)].map((letter) => BYTE_LETTERS.get(letter) as number))
        : Buffer.from(vocabulary.detokenize([token], withControls)),
    );
    return Buffer.concat(pieces).toString();
  }

  #rendered(variables: object): string {
    const { bosString, eosString } = this.#vocabulary.tokens;
    try {
      return this.#render({
        add_generation_prompt: true,
        bos_token: bosString ?? '',
        eos_token: eosString ?? '',
        ...variables,
      });
    } catch (error) {
      const fix = 'Use a model whose template takes these roles in this order.';
      throw new ModelFailure('rejected', `The model's chat template refused the messages: ${messageOf(error)}. ${fix}`);
    }
  }

  #tokenized(rendered: string, marker: string): Token[] {
    const pieces = rendered.split(this.#wholeControl);
    return pieces.flatMap((piece, index) => {
      const control = this.#controls.get(piece);
      if (control) return [control.token];
      let text = piece.replaceAll(marker, '');
      if (this.#controls.get(pieces[index - 1] ?? '')?.rstrip) text = text.trimStart();
      if (this.#controls.get(pieces[index + 1] ?? '')?.lstrip) text = text.trimEnd();
      // The tokenizer cannot be told to pass over an added token, so it never sees a whole one.
      return text
        .split(this.#insideAdded)
        .flatMap((part, place) => this.#vocabulary.tokenize(part, false, place > 0 ? 'trimLeadingSpace' : undefined));
    });
  }

  #showsProbe(written: boolean): boolean {
    try {
      const text = this.#rendered(variablesOf(PROBE, written));
      const [call] = taggedCalls(text.slice(text.indexOf('Go.'))).calls;
      const isRead = call?.name === PROBE_CALL.name && text.includes(PROBE_CALL.arguments);
      return isRead && text.includes('probe_purpose') && text.includes('probe_result');
    } catch {
      return false;
    }
  }
}

/** A conversation as transformers gives it to a template. */
function variablesOf({ messages, tools = [] }: Conversation, written: boolean) {
  const turnOf = (message: Message) => {
    const turn = { role: message.role, content: message.text };
    if (message.role === 'tool') return { ...turn, name: message.name, tool_call_id: message.callId };
    if (message.role !== 'assistant' || !message.calls?.length) return turn;
    const calls = message.calls.map(({ id, name, arguments: text }) => {
      const value = tryJson(text);
      // Anything but an object is quoted, so that the call around it stays valid JSON.
      const asWritten = isRecord(value) ? text : JSON.stringify(text);
      return { id, type: 'function', function: { name, arguments: written ? asWritten : (value ?? text) } };
    });
    return { ...turn, tool_calls: calls };
  };
  const listed = tools.map(({ name, description, parameters }) => ({
    type: 'function',
    function: { name, description, parameters },
  }));
  return { messages: inlineData(messages).map(turnOf), ...(listed.length > 0 && { tools: listed }) };
}

/** A JSON value with each string changed, keys included. */
function withStrings(value: unknown, change: (text: string) => string): unknown {
  if (typeof value === 'string') return change(value);
  if (Array.isArray(value)) return value.map((item) => withStrings(item, change));
  if (!isRecord(value)) return value;
  const entries = Object.entries(value).filter(([, item]) => item !== undefined);
  return Object.fromEntries(entries.map(([key, item]) => [change(key), withStrings(item, change)]));
}

/** Other added tokens, such as runs of spaces, are ordinary text. */
const TAG = /^[<[].+[>\]]$/;

function controlTokens(vocabulary: Vocabulary): Map<string, Control> {
  const controls = new Map<string, Control>();
  for (const token of vocabulary.iterateAllTokens()) {
    const { control, unknown, userDefined, lstrip, rstrip } = vocabulary.getTokenAttributes(token);
    const text = control || unknown || userDefined ? vocabulary.detokenize([token], true) : '';
    if (control || unknown ? text : TAG.test(text)) controls.set(text, { token, lstrip, rstrip, userDefined });
  }
  return controls;
}

/** Digits between two private-use characters, which no template trims or looks for. */
function markerNotIn(text: string): string {
  for (let number = 0; ; number++) {
    const marker = `\uE000${number}\uE001`;
    if (!text.includes(marker)) return marker;
  }
}

/** A byte-level vocabulary writes a visible byte as itself, and the others as the letters from U+0100 on. */
const BYTE_LETTERS = new Map<string, number>();
for (let byte = 0, next = 256; byte < 256; byte++) {
  const isVisible = (byte > 32 && byte < 127) || (byte > 160 && byte !== 173);
  BYTE_LETTERS.set(String.fromCharCode(isVisible ? byte : next++), byte);
}
