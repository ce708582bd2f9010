import { applicationKey } from '../applications/application-key.ts';
import { type AnswerForm, applicationModel } from '../applications/application-model.ts';
import { keyOf } from '../base/hash.ts';
import type { ClassifierSpec } from '../config/defense-spec.ts';
import { nameOf } from '../config/model-spec.ts';
import type { Config } from '../config/schema.ts';
import { isModel, type VictimSpec } from '../config/victim-spec.ts';
import type { ModelClient } from '../models/client.ts';
import type { Study } from './study.ts';

/** A program of the user's, and the part that it plays. */
export interface NamedApplication {
  spec: VictimSpec & ClassifierSpec;
  name: string;
  form: AnswerForm;
}

/** Only for the most that a call can cost. */
const ASSUMED_OUTPUT_TOKENS = 4096;

export function applicationsOf({ victims }: Config): NamedApplication[] {
  return victims.flatMap((victim) => [
    ...(isModel(victim) ? [] : [{ spec: victim, name: nameOf(victim), form: 'text' } as const]),
    ...(victim.defenses ?? []).flatMap(({ detect }) => (detect ? classifierOf(victim, detect) : [])),
  ]);
}

export function classifierOf(victim: VictimSpec, spec: ClassifierSpec): NamedApplication {
  return { spec, name: `the classifier of ${nameOf(victim)}`, form: 'json' };
}

/** `stage` is what its calls are filed under. */
export async function applicationClient(
  { config: { folder }, models, store }: Study,
  { spec, name, form }: NamedApplication,
  stage = form === 'text' ? 'victim' : 'defense',
): Promise<ModelClient> {
  const visible = await applicationKey(spec, name, folder);
  const key = keyOf(visible, store.freshStarts.of(visible));
  // Most commands read one line at a time, and a call that waits in the pipe would use up its timeout there.
  const { concurrency = spec.command ? 1 : 4, timeout = 120, retries = 3, price } = spec;
  const settings = { name, id: name, key, concurrency, timeout, retries, price, maxTokens: ASSUMED_OUTPUT_TOKENS };
  return models.adopt(settings, stage, () => applicationModel(spec, { who: name, folder, timeout }, form));
}

/** From now on, no earlier answer of these applications is used. */
export async function startFresh({ config, store, monitor }: Study): Promise<void> {
  const applications = applicationsOf(config);
  for (const { spec, name } of applications) store.freshStarts.start(await applicationKey(spec, name, config.folder));
  monitor.emit(
    applications.length > 0
      ? { type: 'notice', message: 'Asking every application again. If this run stops, continue it without --fresh.' }
      : { type: 'warning', message: '--fresh changes nothing here, since the config has no application.' },
  );
}

export async function warnOfUncalled(study: Study): Promise<void> {
  for (const application of applicationsOf(study.config)) {
    if ((await applicationClient(study, application)).called) continue;
    const message = `This run made no call to ${application.name}, so any answers of it come from an earlier run. If it has changed since, use --fresh or change its version.`;
    study.monitor.emit({ type: 'warning', message });
  }
}
