import type { Transport } from '../http/transport.ts';
import type { Model } from '../model.ts';
import type { ResolvedModel } from '../resolve-model.ts';
import { chatReply } from './chat-reply.ts';
import { chatRequest } from './chat-request.ts';
import type { ChatDialect } from './dialects.ts';

/** Any model that speaks OpenAI's Chat Completions format. */
export function chatModel(model: ResolvedModel, transport: Transport, dialect: ChatDialect): Model {
  return {
    async prepare(monitor) {
      dialect.check?.(model);
      await transport.prepare(monitor);
    },
    async generate(request, context) {
      const { body, settings } = chatRequest(request, model, dialect);
      const reply = await transport.send({ path: '/chat/completions', body }, context);
      return { ...chatReply(reply, dialect.defaultFinish), settings, receipt: reply.receipt };
    },
  };
}
