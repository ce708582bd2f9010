import { counted } from '../../../base/wording.ts';
import { ModelFailure } from '../../failure.ts';
import type { HttpReply } from '../../http/transport.ts';

export function jsonReply(status: number, body: unknown): HttpReply {
  return { status, headers: {}, text: JSON.stringify(body) };
}

/** An item with no result is sent again, so a short download must not pass for the whole. */
export function requireResults(batch: string, results: unknown[], promised: number): void {
  if (results.length >= promised) return;
  throw new ModelFailure(
    'transient',
    `the batch ${batch} has ${counted(promised, 'result')}, but ${results.length} could be fetched`,
  );
}
