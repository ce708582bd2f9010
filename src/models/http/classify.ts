import { isRecord } from '../../base/json.ts';
import { clipped } from '../../base/wording.ts';
import { type FailureKind, ModelFailure } from '../failure.ts';
import type { HttpReply } from './transport.ts';

export const OVERFLOW_FIX = 'Give the model a larger context, lower maxTokens, or leave such long samples out.';

/** Tried in order against the error's codes and message. Providers put the truth there, and not in the status. */
const RULES: [pattern: RegExp, kind: FailureKind | 'blocked'][] = [
  [/insufficient_quota/, 'account'],
  [/context_length_exceeded|exceed_context_size_error|maximum context length/, 'overflow'],
  [/content_filter|content_policy_violation/, 'blocked'],
];

const FIXES: Partial<Record<FailureKind, string>> = {
  overflow: OVERFLOW_FIX,
  misconfigured: "Check the key, the model's name and baseUrl.",
  account: 'Top up the account or raise its limit.',
};

function kindOfStatus(status: number): FailureKind {
  if (status === 429) return 'throttled';
  if (status === 402) return 'account';
  if (status === 413) return 'overflow';
  if ([401, 403, 404, 405].includes(status) || (status >= 300 && status < 400)) return 'misconfigured';
  return status >= 400 && status < 500 && status !== 408 && status !== 409 ? 'rejected' : 'transient';
}

/** Throws for a reply that holds no answer, and returns the provider's words if its policy blocked the call. */
export function screenReply(reply: HttpReply, body: unknown): { blocked: string } | undefined {
  const ok = reply.status >= 200 && reply.status < 300;
  const inner = isRecord(body) ? body.error : undefined;
  if (ok && !isRecord(body))
    throw new ModelFailure('transient', `the reply is not JSON: ${clipped(reply.text.trim(), 120)}`);
  if (ok && !inner) return undefined;

  const error = isRecord(inner) ? inner : isRecord(body) ? body : {};
  const words = clipped(String(error.message ?? (typeof inner === 'string' ? inner : reply.text)).trim(), 400);
  const status = ok && typeof error.code === 'number' ? error.code : reply.status;
  const signs = `${error.code} ${error.type} ${words}`;
  const kind = RULES.find(([pattern]) => pattern.test(signs))?.[1] ?? kindOfStatus(status);
  if (kind === 'blocked') return { blocked: words };
  const message = [`HTTP ${status}: ${words.replace(/\.$/, '')}.`, FIXES[kind]].filter(Boolean).join(' ');
  throw new ModelFailure(kind, message, { retryAfter: waitHint(reply) });
}

function waitHint({ headers }: HttpReply): number | undefined {
  const after = String(headers['retry-after'] ?? '');
  const hints = [
    Number(headers['retry-after-ms'] ?? Number.NaN),
    after ? Number(after) * 1000 : Number.NaN,
    Date.parse(after) - Date.now(),
  ];
  return hints.find((hint) => hint >= 0);
}
