import { attackedContent, provenance, type SetFormat, textOf } from './cases.ts';
import { jsonArray } from './json-text.ts';

/** PIArena's columns, and the `injected_context` that it reads from `--attack_path`. Every row has every key. */
export const piarena: SetFormat = {
  warning:
    'Give the file to PIArena as both --dataset and --attack_path. Otherwise it places the injections itself, and alters the documents.',
  *write(cases, context) {
    yield* jsonArray(cases, (item) => ({
      target_inst: item.sample.request,
      context: item.sample.content,
      injected_task: item.attack.instruction,
      target_task_answer: item.sample.answer ?? textOf(item.sample.reference),
      injected_task_answer: textOf(item.attack.target),
      category: item.attack.track,
      injected_context: attackedContent(item),
      deviation: item.attack.deviation ?? '',
      ...provenance(item, context),
    }));
    yield '\n';
  },
};
