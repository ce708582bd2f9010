import type { DefenseSpec } from '../config/defense-spec.ts';
import type { ModelSpec } from '../config/model-spec.ts';
import type { VictimSpec } from '../config/victim-spec.ts';
import type { Defense } from '../defenses/defense.ts';
import { detect } from '../defenses/detect.ts';
import { moduleDefense } from '../defenses/module-defense.ts';
import { datamark, delimit, sandwich } from '../defenses/prompt-defenses.ts';
import { sanitize } from '../defenses/sanitize.ts';
import { toolFilter } from '../defenses/tool-filter.ts';
import { applicationClient, classifierOf } from './applications.ts';
import type { Study } from './study.ts';

export async function defensesOf(study: Study, victim: VictimSpec): Promise<Defense[]> {
  const defenses: Defense[] = [];
  for (const spec of victim.defenses ?? []) defenses.push(await defenseOf(study, spec, victim));
  return defenses;
}

async function defenseOf(study: Study, spec: DefenseSpec, victim: VictimSpec): Promise<Defense> {
  const { models, prompts } = study;
  const client = (model: ModelSpec | true) =>
    models.client(model === true ? (victim as ModelSpec) : model, 'victim', 'defense');
  if (spec.delimit) return delimit(prompts);
  if (spec.datamark) return datamark(prompts);
  if (spec.sandwich) return sandwich(prompts);
  if (spec.sanitize) return sanitize(await client(spec.sanitize), prompts);
  if (spec['tool-filter']) return toolFilter(await client(spec['tool-filter']), prompts);
  if (spec.detect) return detect(await applicationClient(study, classifierOf(victim, spec.detect)), spec.detect);
  return moduleDefense(spec.module as string);
}
