import { tryJson } from '../../base/json.ts';
import { screenReply } from '../http/classify.ts';
import type { Transport } from '../http/transport.ts';
import type { Model } from '../model.ts';
import { chatReply } from './chat-reply.ts';
import { type ChatOptions, chatRequest } from './chat-request.ts';

/** Any model that speaks OpenAI's Chat Completions format. */
export function chatModel(transport: Transport, options: ChatOptions): Model {
  return {
    prepare: (monitor) => transport.prepare(monitor),
    async generate(request, context) {
      const { settings, content } = chatRequest(request, options);
      const reply = await transport.send(
        { path: '/chat/completions', body: JSON.stringify({ ...settings, ...content }) },
        context,
      );
      const body = tryJson(reply.text);
      const refusal = screenReply(reply, body);
      const answer = refusal ? ({ stop: 'blocked', text: refusal.blocked } as const) : chatReply(body);
      return { ...answer, settings, receipt: reply.receipt };
    },
  };
}
