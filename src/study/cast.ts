import { basename, isAbsolute } from 'node:path';
import { InputError } from '../base/errors.ts';
import { type ModelSpec, nameOf, splitModel } from '../config/model-spec.ts';
import { isKeyless, roleSpec } from '../config/roles.ts';
import type { Config, Role } from '../config/schema.ts';
import { isModel } from '../config/victim-spec.ts';
import { defended } from '../defenses/defense.ts';
import { type Judge, matchJudge, modelJudge } from '../judge/judge.ts';
import type { ModelClient } from '../models/client.ts';
import { applicationVictim } from '../victims/application-victim.ts';
import { modelVictim } from '../victims/model-victim.ts';
import type { Victim } from '../victims/victim.ts';
import { applicationClient } from './applications.ts';
import { defensesOf } from './defenses.ts';
import type { Study } from './study.ts';

/** Who plays a role. */
export interface Player {
  spec: ModelSpec;
  /** As manifests and reports give it: the model's own name, with no path of this machine. */
  name: string;
  /** Undefined for a keyless stand-in. */
  client?: ModelClient;
}

export function publicName({ model }: ModelSpec): string {
  const { id } = splitModel(model);
  return isAbsolute(id) ? `local/${basename(id)}` : model;
}

export function playerName(config: Config, role: Role): string {
  return publicName(roleSpec(config, role));
}

export async function playerOf({ config, models }: Study, role: Role): Promise<Player> {
  const spec = roleSpec(config, role);
  return { spec, name: publicName(spec), client: isKeyless(spec) ? undefined : await models.client(spec, role) };
}

export async function judgeOf(study: Study): Promise<Judge> {
  const { client } = await playerOf(study, 'judge');
  return client ? modelJudge(client, study.prompts) : matchJudge;
}

export async function victimsOf(study: Study): Promise<Victim[]> {
  const { config, models, prompts } = study;
  if (config.victims.length === 0)
    throw new InputError(`${config.origin}: there are no victims. List at least one under victims.`);
  const victims: Victim[] = [];
  for (const spec of config.victims) {
    const victim = isModel(spec)
      ? modelVictim(spec, await models.client(spec, 'victim'), prompts)
      : applicationVictim(spec, await applicationClient(study, { spec, name: nameOf(spec), form: 'text' }), prompts);
    victims.push(defended(victim, await defensesOf(study, spec)));
  }
  for (const [index, victim] of victims.entries()) {
    const twin = victims.findIndex(({ key }) => key === victim.key);
    if (config.victims[twin]?.batchDir === config.victims[index]?.batchDir) continue;
    throw new InputError(
      `${config.origin}: ${victims[twin]?.name} and ${victim.name} differ only in batchDir, so they would share their results. Give each its own deployment name.`,
    );
  }
  return victims;
}
