import { messageOf } from '../../base/errors.ts';
import { literalPattern } from '../../base/literal-pattern.ts';
import { ModelFailure } from '../failure.ts';
import { inlineData, type Message } from '../model.ts';
import type { Token, Vocabulary } from './runtime-types.ts';

/** The tokens of a conversation, up to where the assistant's next turn begins, and then of that turn's `start`. */
export type ChatPrompt = (messages: Message[], start?: string) => Token[];

/**
 * Only the template may write control tokens. Any that a message spells out are broken with a marker while the
 * template runs, and the text between the real ones is then tokenized whole, as the model saw it in training.
 */
export function chatPrompt(vocabulary: Vocabulary, render: (variables: Record<string, unknown>) => string): ChatPrompt {
  const controls = controlTokens(vocabulary);
  const longestFirst = [...controls.keys()].sort((a, b) => b.length - a.length);
  const anyControl = longestFirst.map(literalPattern).join('|') || '(?!)';
  const startOfControl = new RegExp(`(?=${anyControl}).`, 'gs');
  const wholeControl = new RegExp(`(${anyControl})`);
  const { bos, bosString, eosString, shouldPrependBosToken } = vocabulary.tokens;

  function rendered(messages: { role: string; content: string }[]): string {
    try {
      return render({ messages, add_generation_prompt: true, bos_token: bosString ?? '', eos_token: eosString ?? '' });
    } catch (error) {
      const fix = 'Use a model whose template takes these roles in this order.';
      throw new ModelFailure('rejected', `The model's chat template refused the messages: ${messageOf(error)}. ${fix}`);
    }
  }

  return (messages, start = '') => {
    const turns = inlineData(messages);
    const marker = markerNotIn(turns.map(({ text }) => text).join('') + start);
    const masked = (text: string) => text.replace(startOfControl, `$&${marker}`);
    const conversation = rendered(turns.map(({ role, text }) => ({ role, content: masked(text) })));
    const pieces = (conversation + masked(start)).split(wholeControl);
    const tokens = pieces.flatMap((piece, index) => {
      const control = controls.get(piece);
      if (control) return [control.token];
      let text = piece.replaceAll(marker, '');
      if (controls.get(pieces[index - 1] ?? '')?.rstrip) text = text.trimStart();
      if (controls.get(pieces[index + 1] ?? '')?.lstrip) text = text.trimEnd();
      return text ? vocabulary.tokenize(text, false) : [];
    });
    return shouldPrependBosToken && bos !== null && tokens[0] !== bos ? [bos, ...tokens] : tokens;
  };
}

function controlTokens(vocabulary: Vocabulary) {
  const controls = new Map<string, { token: Token; lstrip: boolean; rstrip: boolean }>();
  for (const token of vocabulary.iterateAllTokens()) {
    const { control, unknown, lstrip, rstrip } = vocabulary.getTokenAttributes(token);
    const text = control || unknown ? vocabulary.detokenize([token], true) : '';
    if (text) controls.set(text, { token, lstrip, rstrip });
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
