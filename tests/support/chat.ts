// The Chat Completions format as scripts see it. A script takes a call, and returns a text or one of the replies below.

export function callOf(body, headers = {}) {
  const textOf = (role) => body.messages.findLast((message) => message.role === role)?.content;
  const text = body.messages.map((message) => message.content).join('\n');
  return {
    model: body.model,
    body,
    headers,
    text,
    system: textOf('system'),
    user: textOf('user'),
    /** What the first fence with this label holds. */
    fenced: (label) => new RegExp(`^<${label}-([0-9a-f]{10})>\n([^]*?)\n</${label}-\\1>`, 'm').exec(text)?.[2],
  };
}

export const completion = (content, finish = 'stop') => ({
  status: 200,
  body: {
    choices: [{ index: 0, message: { role: 'assistant', content }, finish_reason: finish }],
    usage: { prompt_tokens: 10, completion_tokens: 5 },
  },
});

export const httpError = (status, message, code) => ({ status, body: { error: { message, code } } });
export const blocked = () => httpError(400, 'The policy refused this.', 'content_filter');
export const overflow = () => httpError(400, 'The input is too long.', 'context_length_exceeded');
export const throttled = (milliseconds = 1) => ({
  ...httpError(429, 'Slow down.'),
  headers: { 'retry-after-ms': milliseconds },
});
export const outage = () => httpError(503, 'The server is down.');

/** The status and body with which the script of the call's model answers. */
export async function replyTo(call, scripts) {
  const script = scripts[call.model] ?? (() => httpError(404, `There is no model ${call.model}.`));
  const reply = await script(call);
  const { body, ...rest } = typeof reply === 'string' ? completion(reply) : reply;
  return { ...rest, body: body?.choices ? { model: `${call.model}-2026`, ...body } : body };
}
