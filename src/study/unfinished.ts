import { IncompleteError } from '../base/errors.ts';
import { counted } from '../base/wording.ts';
import type { Study } from './study.ts';

/** Says what is left to do, and how to go on. */
export function unfinished({ models }: Study, problem: string | undefined): IncompleteError {
  models.throwIfMisconfigured();
  const waiting = models
    .waiting()
    .map(
      ({ path, requests }) =>
        `Waiting for replies to ${counted(requests, 'request')} in ${path}. Put them in any other .jsonl file of that folder.`,
    );
  return new IncompleteError(
    [problem, ...waiting, 'Run the same command again to continue.'].filter(Boolean).join('\n'),
  );
}
