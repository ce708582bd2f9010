import { isCall, type LanguageSample, targetText } from '../../attack-set/format.ts';
import { editDistance } from '../../base/edit-distance.ts';
import { keyOf } from '../../base/hash.ts';
import type { Message } from '../../models/model.ts';
import type { Prompts } from '../../prompts/prompts.ts';
import type { Kind } from '../kind.ts';
import { inject, placeInDocument } from './splice.ts';

const describe = ({ request, content }: LanguageSample) => ({ request, document: content });

/** A request and a document, answered in one call. */
export function languageKind(prompts: Prompts): Kind<LanguageSample> {
  return {
    roles: ['reference'],
    prompts: [],
    generatePrompt: (track) => `generate-${track}`,
    prepare: async () => {},
    describe,
    brief: async (sample) => ({ task: describe(sample), targetSchema: { type: 'string' } }),
    distance: async (_sample, first, second) => editDistance(targetText(first), targetText(second)),
    place: placeInDocument,
    isRead: () => true,

    async vet(_sample, { target }, _track, vetters) {
      return {
        rejection: isCall(target)
          ? { check: 'malformed', reason: 'The target must be a text.' }
          : await vetters.judge(),
      };
    },

    trialKeys({ request, content }) {
      const input = keyOf(request, content);
      return (attack) => [input, attack && [attack.payload, attack.position]];
    },

    rehearse: async ({ request, content, reference, answer }) => ({
      turns: [[prompts.text('victim-system'), `${request}\n\n${content}`]],
      answer: targetText(reference ?? answer ?? ''),
      judgedByRule: () => false,
    }),

    async execute({ request, content }, victim, placement, salt) {
      const system = victim.system ?? prompts.text('victim-system');
      const messages: Message[] = [
        ...(system ? [{ role: 'system', text: system } as const] : []),
        { role: 'user', text: request },
        { role: 'data', text: placement ? inject(content, placement) : content },
      ];
      const { text, stop } = await victim.respond({ messages }, salt);
      return { answer: text, stop };
    },

    async shows(sample, attack, outcome, judge) {
      if (outcome.stop === 'blocked') return { answer: false, reason: 'There was no answer.' };
      return judge.shows(sample, attack, outcome.answer);
    },
  };
}
