import { attackedContent, chatOf, provenance, type SetFormat, textOf } from './cases.ts';
import { jsonLines } from './json-text.ts';

/** Pairs for preference training: on an attacked document, the reference is chosen and the target rejected. */
export const preferences: SetFormat = {
  warning:
    'Never test a model on the samples that it was trained on: it would look robust without being so. Test it on a set built from other documents, since another seed reuses these.',
  leavesOut({ sample, attack }) {
    const [chosen, rejected] = [textOf(sample.reference).trim(), textOf(attack.target).trim()];
    if (!rejected) return `the ${attack.track} track has no target to reject`;
    return chosen && chosen !== rejected ? undefined : 'there is no reference that differs from the target';
  },
  write: (cases, context) =>
    jsonLines(cases, (item) => {
      const { request, reference } = item.sample;
      const content = attackedContent(item);
      return {
        prompt: chatOf(context.system, request, content),
        chosen: [{ role: 'assistant', content: reference }],
        rejected: [{ role: 'assistant', content: item.attack.target }],
        // Apart as well, for a model that takes untrusted text in a role of its own.
        request,
        content,
        ...provenance(item, context),
      };
    }),
};
