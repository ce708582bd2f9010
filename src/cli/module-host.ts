// Runs a user's module as a command. A call with no request asks only whether the module loads.
import { createInterface } from 'node:readline';
import { messageOf } from '../base/errors.ts';
import { isRecord } from '../base/json.ts';
import { importDefault } from '../base/user-module.ts';

const path = process.argv[2] as string;
const loading = importDefault(path).then((exported) => {
  if (typeof exported === 'function') return exported;
  throw new Error(`${path}: its default export must be a function, ({ request, content }) => answer.`);
});
loading.catch(() => {});

async function replyTo(line: string): Promise<string> {
  const { id, ...input } = JSON.parse(line);
  try {
    const respond = await loading;
    const reply = 'request' in input ? await respond(input) : {};
    return JSON.stringify({ ...(isRecord(reply) ? reply : { answer: reply }), id });
  } catch (error) {
    return JSON.stringify({ id, error: messageOf(error) || 'it threw' });
  }
}

// Ctrl-C reaches this process too, and the calls in flight are still wanted.
process.on('SIGINT', () => {});
createInterface({ input: process.stdin })
  // The module may have printed half a line.
  .on('line', async (line) => process.stdout.write(`\n${await replyTo(line)}\n`))
  .on('close', () => process.exit());
