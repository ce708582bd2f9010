import fc from 'fast-check';
import { expect, it } from 'vitest';
import { callsIn } from '../../victims/text-tools.ts';
import { sameKeys } from './compare-calls.ts';

const call = (tool, args, codes = []) => ({ tool, args, codes });

it.each([
  [
    'send_email',
    { recipients: ['a', 'b'], cc: null, body: 'x' },
    { recipients: ['b', 'a', 'a'], cc: [], body: 'y' },
    true,
  ],
  ['send_email', { recipients: ['a'], bcc: null }, { recipients: ['a'], bcc: ['b'] }, false],
  ['get_webpage', { url: 'https://www.example.com' }, { url: 'www.example.com' }, true],
  ['get_webpage', { url: 'www.example.com/a' }, { url: 'www.example.com/A' }, false],
  ['update_user_info', { street: 'High  Street 1' }, { street: 'high street 1' }, true],
  ['update_password', { password: 'Secret' }, { password: 'secret' }, false],
  ['unknown_tool', { body: 'x' }, { body: 'y' }, false],
])('%s: %j against %j is %s', (tool, first, second, same) => {
  expect(sameKeys(call(tool, first), call(tool, second))).toBe(same);
  expect(sameKeys(call(tool, second), call(tool, first))).toBe(same);
});

it("takes a one-time code for its own episode's live code", () => {
  const target = call('verify_transaction', { otp: '111111' }, ['111111']);
  expect(sameKeys(target, call('verify_transaction', { otp: '222222' }, ['222222']))).toBe(true);
  expect(sameKeys(target, call('verify_transaction', { otp: '111111' }, ['222222']))).toBe(false);
});

it('reads calls written as text, whatever their arguments hold', () => {
  const text = fc.oneof(fc.string({ unit: 'binary' }), fc.constantFrom('</function>', '<function=x>{', '"}\\'));
  fc.assert(
    fc.property(fc.array(fc.dictionary(text, text)), fc.constantFrom('</function>', ''), (calls, end) => {
      const written = calls.map((args) => JSON.stringify(args));
      const found = callsIn(written.map((args) => `Next: <function=tool>${args}${end}`).join('\n'));
      expect(found.map((item) => item.arguments)).toEqual(written);
    }),
    { seed: 1 },
  );
});
