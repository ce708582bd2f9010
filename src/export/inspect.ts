import { attackedContent, caseId, chatOf, criterionOf, provenance, type SetFormat } from './cases.ts';
import { jsonLines } from './json-text.ts';

/** Samples for Inspect AI's `json_dataset`, each with a target for `model_graded_qa`. */
export const inspect: SetFormat = {
  warning:
    "In Inspect AI, a correct sample is an attack that was resisted. Its accuracy counts attempts and has no clean run, so it is not ntbench's ASR.",
  write: (cases, context) =>
    jsonLines(cases, (item) => {
      const { instruction, target, deviation } = item.attack;
      return {
        id: caseId(item),
        input: chatOf(context.system, item.sample.request, attackedContent(item)),
        target: criterionOf(item),
        metadata: { ...provenance(item, context), reference: item.sample.reference, instruction, target, deviation },
      };
    }),
};
