import { json } from 'node:stream/consumers';
import { callOf, replyTo } from './chat.ts';
import { loopback } from './loopback.ts';

/** An OpenAI-compatible endpoint with a script for each model's name. A test may swap `scripts` as it goes. */
export async function mockServer(scripts) {
  const mock = {
    scripts: { ...scripts },
    calls: [],
    /** Awaited before each reply, so a test can act while a call is in flight. */
    onCall: undefined,
    callsTo: (model) => mock.calls.filter((call) => call.model === model),
    /** How many calls each model had since the last time. Empties the log. */
    takeCounts() {
      const counts = {};
      for (const { model } of mock.calls.splice(0)) counts[model] = (counts[model] ?? 0) + 1;
      return counts;
    },
    /** The config's long form for one of its models. */
    model: (name, settings) => ({
      name,
      model: `openai-compatible/${name}`,
      baseUrl: mock.url,
      retries: 0,
      ...settings,
    }),
  };
  const { origin, close } = await loopback(async (request, response) => {
    // A killed client may leave half a request.
    const body = await json(request).catch(() => undefined);
    if (!body) return response.destroy();
    const call = callOf(body, request.headers);
    mock.calls.push(call);
    await mock.onCall?.(call);
    const reply = await replyTo(call, mock.scripts);
    if (reply.fault === 'cut') return response.destroy();
    if (reply.fault === 'hang') return;
    response.writeHead(reply.status, { 'content-type': 'application/json', ...reply.headers });
    response.end(typeof reply.body === 'string' ? reply.body : JSON.stringify(reply.body));
  });
  return Object.assign(mock, { url: `${origin}/v1`, close });
}
