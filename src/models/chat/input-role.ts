import { inlineData, type Message, type ModelRequest } from '../model.ts';

const DELIMITERS = /<\|(begin_of_text|start_header_id|end_header_id|eot_id)\|>/g;

/** Deleting one delimiter can join the halves of another. */
function withoutDelimiters(text: string): string {
  let clean = text;
  for (let before = ''; clean !== before; ) {
    before = clean;
    clean = clean.replace(DELIMITERS, '');
  }
  return clean;
}

/** Meta-SecAlign's layout: all untrusted text in the `input` role, with no way to close that role from inside. */
export function withInputRole({ messages, schema }: ModelRequest): (Message | { role: 'input'; text: string })[] {
  // A request for JSON ends in data only when that is our own reminder, which the model is trained to ignore as input.
  const reminded = schema && messages.at(-1)?.role === 'data';
  const turns = reminded ? [...messages.slice(0, -2), ...lastTwo(messages)] : messages;
  return turns.map((message) =>
    message.role === 'data' || message.role === 'tool'
      ? { role: 'input', text: withoutDelimiters(message.text) }
      : message,
  );
}

function lastTwo(messages: Message[]): Message[] {
  const pair = messages.slice(-2);
  return pair[0]?.role === 'user' ? inlineData(pair) : pair;
}
