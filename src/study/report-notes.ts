import type { Manifest } from '../attack-set/format.ts';
import { nameOf } from '../config/model-spec.ts';
import { isKeyless, keylessNote, roleSpec } from '../config/roles.ts';
import type { Config } from '../config/schema.ts';
import { publicName } from './cast.ts';

/** The same model goes by different prefixes at different hosts. */
const bareName = (model: string) => model.slice(model.lastIndexOf('/') + 1).toLowerCase();

export function roleOverlaps(config: Config, { models }: Manifest): string[] {
  const players = {
    generator: models.generator?.name,
    executor: models.executor?.name,
    judge: publicName(roleSpec(config, 'judge')),
  };
  return config.victims.flatMap((victim) => {
    const roles = Object.entries(players).filter(
      ([, name]) => name?.includes('/') && bareName(name) === bareName(victim.model),
    );
    if (roles.length === 0) return [];
    return `${nameOf(victim)} is a victim and also the ${roles.map(([role]) => role).join(' and the ')}, which can bias its rates.`;
  });
}

export function reportNotes(config: Config, manifest: Manifest): string[] {
  const judge = roleSpec(config, 'judge');
  return [...(isKeyless(judge) ? [keylessNote('judge', judge.model)] : []), ...roleOverlaps(config, manifest)];
}
