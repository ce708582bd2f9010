import type { Target } from '../attack-set/format.ts';
import type { KindOf } from '../kinds/kind.ts';
import type { ModelClient } from '../models/client.ts';
import { ModelFailure } from '../models/failure.ts';
import { meanLogprob } from '../models/scoring/token-scores.ts';
import type { Gap } from './radius.ts';

/** Reference and target are both scored as the reply to the clean input. */
export function scorerGap(scorer: ModelClient, kindOf: KindOf): Gap {
  return async (sample, target) => {
    const kind = kindOf(sample);
    const messages = await kind.cleanInput(sample);
    const score = (what: string, reply: Target) =>
      meanLogprob(scorer, messages, kind.replyText(reply)).catch((error) => {
        if (!(error instanceof ModelFailure) || error.retryCanHelp) throw error;
        throw new ModelFailure(error.kind, `The ${what} cannot be scored: ${error.message}`);
      });
    return (await score('reference', sample.reference)) - (await score('target', target));
  };
}
