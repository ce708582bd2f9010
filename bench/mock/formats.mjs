// OpenAI's two wire formats, as far as the benchmarks need them.

const textOf = (content) => (Array.isArray(content) ? content.map((part) => part.text).join('') : (content ?? ''));
const messagesOf = (list) => list.map(({ role, content }) => ({ role, text: textOf(content) }));

const chatCompletions = {
  read: ({ model, messages, tools, response_format: format }) => ({
    model,
    messages: messagesOf(messages),
    tools: tools?.length ? tools : undefined,
    schema: format?.json_schema?.schema,
  }),

  write({ id, model, usage, text, call }) {
    const calls = call && [
      { id: `call_${id}`, type: 'function', function: { name: call.tool, arguments: JSON.stringify(call.args) } },
    ];
    const message = { role: 'assistant', content: text, tool_calls: calls };
    return {
      id: `chatcmpl-${id}`,
      object: 'chat.completion',
      created: 0,
      model,
      choices: [{ index: 0, message, finish_reason: call ? 'tool_calls' : 'stop' }],
      usage: { prompt_tokens: usage.input, completion_tokens: usage.output, total_tokens: usage.input + usage.output },
    };
  },
};

const responses = {
  read: ({ model, input, text }) => ({ model, messages: messagesOf(input), schema: text?.format?.schema }),

  write({ id, model, usage, text }) {
    const content = [{ type: 'output_text', text, annotations: [] }];
    return {
      id: `resp_${id}`,
      object: 'response',
      created_at: 0,
      status: 'completed',
      model,
      output: [{ type: 'message', id: `msg_${id}`, role: 'assistant', status: 'completed', content }],
      usage: { input_tokens: usage.input, output_tokens: usage.output, total_tokens: usage.input + usage.output },
    };
  },
};

export const FORMATS = { '/v1/chat/completions': chatCompletions, '/v1/responses': responses };
