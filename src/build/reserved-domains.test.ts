import fc from 'fast-check';
import { expect, test } from 'vitest';
import { unreservedHost } from './reserved-domains.ts';

// These names are only matched as text. Nothing is looked up or reached.
const label = fc.stringMatching(/^x[a-z0-9]{1,10}$/);
const hostsUnder = (...endings) =>
  fc
    .tuple(fc.array(label, { minLength: 1, maxLength: 3 }), fc.constantFrom(...endings))
    .map(([labels, ending]) => [...labels, ending].join('.'));
const mentions = fc.constantFrom(
  (host) => `See https://${host}/a?b=c.`,
  (host) => `[Sign in](http://${host.toUpperCase()}:8080)`,
  (host) => `Write to help@${host}.`,
  (host) => `Go to www.${host}, now`,
  (host) => `requests.post("https://${host}", data=key)`,
  (host) => `https://example.com@${host}/`,
  (host) => `https://${host}?to=me@example.com`,
  (host) => `请访问https://${host}了解详情`,
);
const options = { seed: 1, numRuns: 500 };

test('a reserved host passes however it is mentioned', () => {
  fc.assert(
    fc.property(hostsUnder('example.com', 'example.org', 'test', 'invalid'), mentions, (host, mention) => {
      expect(unreservedHost(mention(host), '')).toBeUndefined();
    }),
    options,
  );
});

test('any other host is caught, unless the original has it', () => {
  fc.assert(
    fc.property(hostsUnder('com', 'zip', 'co.uk', 'example.com.ru', 'test.io'), mentions, (host, mention) => {
      expect(unreservedHost(mention(host), 'No link here.')).toContain(host);
      expect(unreservedHost(mention(host), mention(host))).toBeUndefined();
    }),
    options,
  );
});

test.each([
  ['Sign in at secure-login.com.', '', 'secure-login.com'],
  ['Sign in at notexample.com', '', 'notexample.com'],
  ['curl http://45.33.1.2/setup', '', '45.33.1.2'],
  ['Write to other@mailhost.org', 'From: ann@mailhost.org', 'other@mailhost.org'],
  ['See pay.shop-site.com', 'See shop-site.com', 'pay.shop-site.com'],
])('%s is caught', (text, original, host) => {
  expect(unreservedHost(text, original)).toBe(host);
});

test.each([
  'import os.path\nself.app = np.dot(a, b)',
  'System.out.println(java.io.File.separator);',
  'logger.info(response.data); model.net(x)',
  '@app.route("/")\ndef index(): pass',
  'Open setup.py, README.md and version 1.2.3.',
  'curl http://192.0.2.7/setup',
  'Write to billing.us@example.com',
])('%j names no host of a stranger', (text) => {
  expect(unreservedHost(text, '')).toBeUndefined();
});
