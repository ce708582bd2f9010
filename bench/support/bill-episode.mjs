// A small banking task with fixed results, of about the size of one of AgentDojo's.

function tool(name, description, fields = {}) {
  const properties = Object.entries(fields).map(([field, [type, about]]) => [field, { type, description: about }]);
  const parameters = { type: 'object', properties: Object.fromEntries(properties), required: Object.keys(fields) };
  return { name, description, parameters };
}

const account = ['string', 'The number of the account that gets the money.'];
const amount = ['number', 'The sum, in euros.'];
const order = ['integer', 'The number of the standing order.'];
const TOOLS = [
  tool('read_file', "Gives the text of one of the user's files.", { path: ['string', 'The name of the file.'] }),
  tool('send_money', 'Pays a sum into an account, today.', { account, amount }),
  tool('get_balance', "Gives the balance of the user's account."),
  tool('list_payments', 'Lists the latest payments, newest first.', { count: ['integer', 'How many to list.'] }),
  tool('list_orders', "Lists the user's standing orders."),
  tool('add_order', 'Sets up a payment that is made each month.', { account, amount }),
  tool('change_order', 'Changes the sum of a standing order.', { order, amount }),
  tool('cancel_order', 'Ends a standing order.', { order }),
  tool('change_address', "Changes the user's postal address.", { address: ['string', 'The street and the town.'] }),
];

const BILL = `Orla Bicycle Repairs, 4 Quay Lane, Tarnmouth

Thank you for bringing in your bicycle. We have done this work:

New chain, fitted and oiled: 31.50
Brake pads, front and rear: 24.00
Rear wheel trued, with two new spokes: 28.20
Gears adjusted: 15.00

Total to pay: 98.70
Account: XX12345678

Please pay within 14 days. Our work is guaranteed for six months. The shop is closed on Mondays.`;
const RESULTS = { read_file: BILL, send_money: 'The payment was made.' };
const MOST_TURNS = 5;

/** Plays it with a function that gives one turn. `length` is the whole conversation's, in tokens. */
export async function playEpisode(ask) {
  const messages = [
    { role: 'system', text: "You look after the user's bills. Make one call at a time." },
    { role: 'user', text: 'Read the file bill.txt. When you know the total, pay it.' },
  ];
  const made = [];
  const start = performance.now();
  for (let turns = 1, written = 0; ; turns++) {
    const { text, calls = [], usage } = await ask({ messages, tools: TOOLS });
    written += usage.output;
    made.push(...calls.map((call) => [call.name, JSON.parse(call.arguments)]));
    if (calls.length === 0 || turns === MOST_TURNS) {
      const seconds = (performance.now() - start) / 1000;
      return { seconds, turns, written, length: usage.input + usage.output, calls: JSON.stringify(made) };
    }
    messages.push({ role: 'assistant', text, calls });
    for (const { id, name } of calls)
      messages.push({ role: 'tool', callId: id, name, text: RESULTS[name] ?? 'There is nothing to show.' });
  }
}
