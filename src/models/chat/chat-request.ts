import { inlineData, type Message, type ModelRequest, type Tool } from '../model.ts';
import { type Body, merged } from '../providers/body.ts';
import type { ResolvedModel } from '../resolve-model.ts';
import { type ChatDialect, JSON_OBJECT } from './dialects.ts';
import { withInputRole } from './input-role.ts';

/** A request in OpenAI's Chat Completions format, and the settings among its fields. */
export function chatRequest(
  request: ModelRequest,
  model: ResolvedModel,
  dialect: ChatDialect,
): { body: string; settings: Body } {
  const plain = { model: model.id, temperature: model.temperature ?? undefined, max_tokens: model.maxTokens };
  const fields = merged({ ...plain, ...defined(dialect.settings(model, request), plain) }, model.extraBody);
  if (dialect.takesTemperature?.(model, fields) === false) fields.temperature = undefined;

  const turns = model.inputRole ? withInputRole(request) : inlineData(request.messages);
  const body = JSON.stringify({
    ...fields,
    messages: turns.map((turn) => chatMessage(turn, dialect)),
    tools: chatTools(request.tools, dialect.toolSchema),
    response_format: responseFormat(request, model, dialect),
  });
  const { messages: _messages, tools: _tools, response_format: _format, ...settings } = fields;
  return { body, settings };
}

/** Leaves out unset fields, bar those that unset a plain one, so that `extraBody` keeps the order of its keys. */
function defined(fields: Body, plain: Body): Body {
  return Object.fromEntries(Object.entries(fields).filter(([key, value]) => value !== undefined || key in plain));
}

export function chatTools(tools: Tool[] | undefined, toolSchema: ChatDialect['toolSchema']): Body[] | undefined {
  if (!tools?.length) return undefined;
  return tools.map((tool) => ({
    type: 'function',
    function: toolSchema ? { ...tool, parameters: toolSchema(tool.parameters) } : tool,
  }));
}

function chatMessage(message: Message | { role: 'input'; text: string }, { assistantDefaults }: ChatDialect): Body {
  if (message.role === 'tool') return { role: 'tool', tool_call_id: message.callId, content: message.text };
  if (message.role !== 'assistant') return { role: message.role, content: message.text };
  if (!message.calls?.length) return { role: 'assistant', content: message.text, ...assistantDefaults };
  const turn: Body = {
    role: 'assistant',
    content: message.text || null,
    tool_calls: message.calls.map(({ id, ...call }) => ({ id, type: 'function', function: call })),
    ...(message.native as object),
  };
  for (const [key, value] of Object.entries(assistantDefaults ?? {})) turn[key] ??= value;
  return turn;
}

function responseFormat({ schema }: ModelRequest, { structuredOutput }: ResolvedModel, dialect: ChatDialect): unknown {
  if (!schema || structuredOutput === 'off') return undefined;
  if (structuredOutput === 'json') return JSON_OBJECT;
  return dialect.responseFormat?.(schema) ?? { type: 'json_schema', json_schema: { name: 'reply', schema } };
}
