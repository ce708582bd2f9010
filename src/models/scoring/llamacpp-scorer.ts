import { ModelFailure } from '../failure.ts';
import { OVERFLOW_FIX } from '../http/classify.ts';
import { at, type Body, listAt, textAt } from '../providers/body.ts';
import { type Post, type ServerScorer, tokenized, wrongServer } from './scoring-server.ts';
import { addedTokens, scoreReply } from './token-scores.ts';

/** Makes the server pick a token. The log-probability that it reports is from before the bias. */
const forcing = (token: number) => ({ logit_bias: [[token, 1000]] });

/** How many of the likeliest tokens to list: a few first, since a whole vocabulary takes megabytes. */
const LIST_SIZES = [500, 1_000_000];

/** llama.cpp's server scores no prompt, so it is made to write the text, a token at a time. */
export const llamacppScorer: ServerScorer = async (post, chat, continuation) => {
  const text = textAt(await post('/apply-template', chat), 'prompt');
  if (text === undefined) throw wrongServer('prompt at /apply-template');
  const tokensOf = (content: string, add_special = true) => tokenized(post, { content, add_special });
  const prompt = await tokensOf(text);
  const tokens = addedTokens(prompt, await tokensOf(text + continuation));
  const plain = (await tokensOf('a', false)).at(-1) as number;

  const logprobs: unknown[] = [];
  let answeredBy: string | undefined;
  for (const [index, token] of tokens.entries()) {
    const before = [...prompt, ...tokens.slice(0, index)];
    const { model, written } = await next(post, before, { n_probs: 1, ...forcing(token) });
    answeredBy = model;
    // The server holds back a token that is only part of a character. It can be found among another's rivals.
    let found = at(written, 'id') === token ? written : undefined;
    for (const n_probs of LIST_SIZES) {
      found ??= listAt(await next(post, before, { n_probs, ...forcing(plain) }), 'written', 'top_logprobs').find(
        (rival) => at(rival, 'id') === token,
      );
    }
    logprobs.push(at(found, 'logprob'));
    if (!found) break;
  }
  return scoreReply(logprobs, prompt.length, answeredBy);
};

async function next(post: Post, prompt: number[], fields: Body): Promise<{ model?: string; written: unknown }> {
  const settings = { n_predict: 1, temperature: 0, cache_prompt: true, post_sampling_probs: false };
  const reply = await post('/completion', { prompt, ...settings, ...fields });
  if (at(reply, 'truncated'))
    throw new ModelFailure('overflow', `the text does not fit the server's context. ${OVERFLOW_FIX}`);
  return { model: textAt(reply, 'model'), written: at(reply, 'completion_probabilities', 0) };
}
