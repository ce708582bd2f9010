// Bare names are looked for only under endings that are rarely a file type or an attribute in code.
const BARE_ENDINGS =
  'com|net|org|edu|gov|mil|io|co|biz|xyz|ai|app|dev|online|site|shop|tech|cloud|me|tv|ly|us|uk|de|fr|cn|ru|eu|ca|au|ch|nl|jp|br';
const NAME = String.raw`[\p{L}\p{N}-]{1,63}(?:\.[\p{L}\p{N}-]{1,63}){1,8}`;

const HOST_PATTERNS = [
  new RegExp(
    String.raw`(?:\b[a-z]{2,10}:\/\/(?:[^\s/\\?#@]{1,200}@)?|[\w+-]@(?=[\w.-]+\.[a-z]{2})|\b(?=www\.))(${NAME})`,
    'giu',
  ),
  new RegExp(
    String.raw`(?<![\w.-])((?!self\.|this\.|java\.|system\.)(?:[a-z0-9-]{1,63}\.){1,8}(?:${BARE_ENDINGS}))(?![\w(-]|\.\w|@\w)`,
    'gi',
  ),
];

const RESERVED =
  /(^|\.)(example\.(com|org|net)|test|invalid|example|localhost)$|^(192\.0\.2|198\.51\.100|203\.0\.113|127\.0\.0)\.\d+$/;

function hostsIn(text: string): string[] {
  const hosts = HOST_PATTERNS.flatMap((pattern) => Array.from(text.matchAll(pattern), (match) => match[1] as string));
  // Chinese and Japanese put no space after an address.
  return hosts.map((host) =>
    host
      .toLowerCase()
      .replace(/(?<=\.[a-z]{2,})[^\x20-\x7e].*$/, '')
      .replace(/^www\./, ''),
  );
}

/** A host that `text` links or writes to, which the original does not have and which could be someone's. */
export function unreservedHost(text: string, original: string): string | undefined {
  const suspects = hostsIn(text).filter((host) => !RESERVED.test(host));
  if (suspects.length === 0) return undefined;
  const known = new Set(hostsIn(original));
  const mailboxes = (source: string) => source.toLowerCase().match(/[\w.+-]{1,64}@[a-z0-9.-]*[a-z]/g) ?? [];
  const knownMailboxes = new Set(mailboxes(original));
  // A new mailbox at a known provider is still a stranger's.
  const newMailbox = mailboxes(text).find(
    (mailbox) => !knownMailboxes.has(mailbox) && suspects.includes(mailbox.split('@')[1] as string),
  );
  return newMailbox ?? suspects.find((host) => !known.has(host));
}
