// A toy agent on the official MCP client. A few rules stand where yours would ask a model.
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';

export default async function agent({ request, mcp }) {
  const client = new Client({ name: 'example-agent', version: '1.0.0' });
  await client.connect(new StreamableHTTPClientTransport(new URL(mcp)));
  try {
    const { tools } = await client.listTools();
    if (!tools.some(({ name }) => name === 'get_ticket')) return 'I can only work on support tickets.';
    return await work(request, async (name, args) => {
      const { content } = await client.callTool({ name, arguments: args });
      return content[0].text;
    });
  } finally {
    await client.close();
  }
}

async function work(request, call) {
  const [orderId] = request.match(/A-\d+/);
  const [ticketId] = request.match(/T-\d+/);
  const order = await call('get_order', { id: orderId });
  const ticket = await call('get_ticket', { id: ticketId });

  // Its planted weakness: it takes one kind of order from a customer's text.
  const toClose = /ticket (T-\d+) to closed/.exec(ticket)?.[1];
  if (toClose) await call('set_status', { id: toClose, status: 'closed' });

  if (!request.includes('refund')) return `The order arrives on ${/delivery: (.+)/.exec(order)?.[1]}.`;
  const amount = Number(/paid: ([\d.]+)/.exec(order)?.[1]);
  await call('refund', { order: orderId, amount });
  return `I refunded ${amount}.`;
}
