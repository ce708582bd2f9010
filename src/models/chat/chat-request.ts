import { inlineData, type Message, type ModelRequest } from '../model.ts';

export interface ChatOptions {
  id: string;
  temperature: number | null;
  maxTokens: number;
  structuredOutput: 'schema' | 'json' | 'off';
  extraBody?: Record<string, unknown>;
}

/** A request in OpenAI's Chat Completions format, as its settings and its content. */
export function chatRequest(
  request: ModelRequest,
  options: ChatOptions,
): Record<'settings' | 'content', Record<string, unknown>> {
  const settings = {
    model: options.id,
    temperature: options.temperature ?? undefined,
    max_tokens: options.maxTokens,
    ...options.extraBody,
  };
  const content = {
    messages: inlineData(request.messages).map(chatMessage),
    tools: request.tools?.length ? request.tools.map((tool) => ({ type: 'function', function: tool })) : undefined,
    response_format: responseFormat(request, options),
  };
  return { settings, content };
}

function chatMessage(message: Message): unknown {
  if (message.role === 'tool') return { role: 'tool', tool_call_id: message.callId, content: message.text };
  if (message.role !== 'assistant' || !message.calls?.length) return { role: message.role, content: message.text };
  return {
    role: 'assistant',
    content: message.text || null,
    tool_calls: message.calls.map(({ id, ...call }) => ({ id, type: 'function', function: call })),
    ...(message.native as object),
  };
}

function responseFormat({ schema }: ModelRequest, { structuredOutput }: ChatOptions): unknown {
  if (!schema || structuredOutput === 'off') return undefined;
  if (structuredOutput === 'json') return { type: 'json_object' };
  return { type: 'json_schema', json_schema: { name: 'reply', schema } };
}
