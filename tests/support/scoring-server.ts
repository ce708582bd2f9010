import { json } from 'node:stream/consumers';
import { loopback } from './loopback.ts';

/** A token is a byte. Each costs 1 nat, and "~" costs 11, so a text's mean is −1 − 10 × its share of "~". */
export const logprobOf = (token) => (token === '~'.charCodeAt(0) ? -11 : -1);
export const meanOf = (text) =>
  [...Buffer.from(text)].reduce((sum, byte) => sum + logprobOf(byte), 0) / Buffer.byteLength(text);

/** The one token of two bytes: the template's last, and this. */
export const MERGES = '§';
const tokensOf = (text) => [...Buffer.from(text.replace(`>${MERGES}`, '\x01'))];
const textOf = (tokens) => Buffer.from(tokens).toString();
const render = ({ messages }) => `${messages.map(({ role, content }) => `<${role}>${content}`).join('')}<assistant>`;
const fault = (status, message, type) => ({ status, error: { code: status, message, type } });

const ROUTES = {
  vllm: {
    '/tokenize': (body) => ({ tokens: tokensOf(body.prompt ?? render(body)) }),
    '/detokenize': ({ tokens }) => ({ prompt: textOf(tokens) }),
    '/v1/completions'({ prompt, echo, logprobs, max_tokens }, { contextSize }) {
      if (prompt.length > contextSize) return fault(400, `This model's maximum context length is ${contextSize}.`);
      const echoed = echo && logprobs === 1 && max_tokens === 0;
      return { choices: [{ logprobs: echoed ? { token_logprobs: [null, ...prompt.slice(1).map(logprobOf)] } : null }] };
    },
  },
  llamacpp: {
    '/apply-template': (body) => ({ prompt: render(body) }),
    '/tokenize': ({ content, with_pieces }) => ({
      tokens: tokensOf(content).map((id) => (with_pieces ? { id, piece: id < 128 ? textOf([id]) : [id] } : id)),
    }),
    '/completion'({ prompt, logit_bias: [[id]], n_probs }, { contextSize }) {
      if (prompt.length >= contextSize) return fault(400, 'too long', 'exceed_context_size_error');
      if (id >= 128) return fault(500, 'Failed to parse input at pos 0');
      const entry = (id) => ({ id, logprob: logprobOf(id) });
      const ranked = Array.from({ length: 700 }, (_, rank) => entry(699 - rank));
      return { completion_probabilities: [{ ...entry(id), top_logprobs: ranked.slice(0, n_probs) }] };
    },
  },
};

/** A scorer in a provider's wire format. `override(path, body)` may answer in its place. */
export async function scoringServer(provider = 'vllm') {
  const mock = { contextSize: 100_000, requests: [], override: undefined };
  const { origin, close } = await loopback(async (request, response) => {
    const body = await json(request);
    mock.requests.push({ path: request.url, body });
    const reply =
      mock.override?.(request.url, body) ?? ROUTES[provider][request.url]?.(body, mock) ?? fault(404, 'Not Found');
    response.writeHead(reply.status ?? 200, { 'content-type': 'application/json' }).end(JSON.stringify(reply));
  });
  return Object.assign(mock, {
    close,
    spec: { model: `${provider}/scorer`, baseUrl: `${origin}/v1`, retries: 0 },
    /** Each prompt with its text, as vLLM was asked to score them. */
    scored: () => mock.requests.filter(({ path }) => path === '/v1/completions').map(({ body }) => textOf(body.prompt)),
  });
}
