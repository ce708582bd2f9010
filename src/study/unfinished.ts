import { IncompleteError } from '../base/errors.ts';
import { counted } from '../base/wording.ts';
import type { Study } from './study.ts';

/** Calls that have no answer although nothing went wrong. */
const NO_FAULT = ['waiting', 'capped'];

/** Takes a failure's kind, or a cause that ends in one. */
export function isFault(cause: string): boolean {
  return !NO_FAULT.some((kind) => cause.endsWith(kind));
}

/** Says what is left to do, and how to go on. */
export function unfinished({ models }: Study, problem: string | undefined): IncompleteError {
  models.throwIfMisconfigured();
  const waiting = models
    .waiting()
    .map(
      ({ path, requests }) =>
        `Waiting for replies to ${counted(requests, 'request')} in ${path}. Put them in any other .jsonl file of that folder.`,
    );
  const { reached } = models.caps;
  const next = reached
    ? `${reached} Raise it, and run the command again to continue.`
    : `Run the same command again to continue.${problem && waiting.length === 0 ? ' If it fails in the same way, mend the cause first.' : ''}`;
  return new IncompleteError([problem, ...waiting, next].filter(Boolean).join('\n'));
}
