import { copyFileSync, existsSync, readdirSync, realpathSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { hasAttackSet } from '../attack-set/read.ts';
import { InputError } from '../base/errors.ts';
import { readText } from '../base/text-file.ts';
import { VARIABLE } from '../base/variables.ts';
import type { ModelSpec } from '../config/model-spec.ts';
import type { Config } from '../config/schema.ts';
import { lockStore } from '../store/lock.ts';
import { createStoreFolder, DATABASE_FILE, readOnlyRefusal, shardsIn } from '../store/store-folder.ts';
import type { Shard } from '../store/stored-set.ts';
import { openResults } from '../study/results.ts';
import { roleModelName } from '../study/roles.ts';
import { joinIfPacked, monitorOf, type Study, type StudyOptions, withStudy } from '../study/study.ts';
import { indexKeys } from '../victims/planting/index-keys.ts';

/** A shard has a store of its own, since SQLite cannot be shared between machines. */
export async function shardConfig(config: Config, { index, count }: Shard, options: StudyOptions): Promise<Config> {
  if (!Number.isInteger(index) || !Number.isInteger(count) || index < 1 || index > count) {
    const range = count >= 1 ? `from 1/${count} to ${count}/${count}` : 'such as 1/4';
    throw new InputError(`--shard ${index}/${count}: shards count from 1, so give one ${range}.`);
  }
  refuseSharedIndexes(config);
  await joinIfPacked(config, monitorOf(options).monitor);
  if (!hasAttackSet(config.attackSet)) {
    throw new InputError(
      `${config.attackSet}: all shards must face one frozen set, and there is none. Run \`ntbench build\` first.`,
    );
  }
  const name = `shard-${index}-of-${count}`;
  const store = join(config.store, name);
  await startFromCopy(config.store, store, options);
  claimIndexes(config, name);
  const own = <Spec extends Partial<ModelSpec> | undefined>(spec: Spec): Spec =>
    spec?.batchDir ? { ...spec, batchDir: join(spec.batchDir, name) } : spec;
  return {
    ...config,
    store,
    model: own(config.model),
    roles: { ...config.roles, judge: own(config.roles.judge) },
    victims: config.victims.map((victim) => ({
      ...own(victim),
      defenses: victim.defenses?.map((defense) =>
        Object.fromEntries(Object.entries(defense).map(([name, value]) => [name, own(value as ModelSpec)])),
      ),
    })),
  };
}

/** Shards on other machines cannot take turns. Only variables can tell their indexes apart and leave their results alike. */
function refuseSharedIndexes({ victims }: Config): void {
  const varies = (value: unknown) => !!JSON.stringify(value)?.match(VARIABLE);
  const sharing = victims.find(({ plant }) => plant && !(varies(plant.index) && varies(plant.put)));
  if (sharing)
    throw new InputError(
      `--shard: shards of ${sharing.name} would overwrite each other's pages. Start a copy of it for each shard, and name that copy with a variable in plant.put and in plant.index, as in index: \${BOT_URL}.`,
    );
}

/** Catches shards of one store that were started with the same variables. */
function claimIndexes(config: Config, name: string): void {
  const planting = config.victims.filter(({ plant }) => plant);
  if (planting.length === 0) return;
  const keys = planting.flatMap((victim) => indexKeys(victim, config));
  const claimOf = (shard: string) => join(config.store, shard, 'indexes');
  createStoreFolder(join(config.store, name));
  writeFileSync(claimOf(name), keys.join('\n'));
  const siblings = readdirSync(config.store).filter(
    (other) => other !== name && other.endsWith(name.replace(/^shard-\d+/, '')),
  );
  const twin = siblings.find(
    (other) => existsSync(claimOf(other)) && keys.some((key) => readText(claimOf(other)).includes(key)),
  );
  if (!twin) return;
  rmSync(claimOf(name));
  throw new InputError(
    `--shard: ${twin} plants its pages in the same index. Set the variables in plant to this shard's own copy.`,
  );
}

/** So that a shard does not pay again for what the main store holds. */
async function startFromCopy(
  main: string,
  shard: string,
  { signal = new AbortController().signal }: StudyOptions,
): Promise<void> {
  const unlock = await lockStore(main, { signal, emit() {} });
  try {
    if (existsSync(join(shard, DATABASE_FILE)) || !existsSync(join(main, DATABASE_FILE))) return;
    createStoreFolder(shard);
    for (const file of [`${DATABASE_FILE}-wal`, DATABASE_FILE].filter((name) => existsSync(join(main, name)))) {
      copyFileSync(join(main, file), join(shard, 'copying'));
      renameSync(join(shard, 'copying'), join(shard, file));
    }
  } finally {
    unlock();
  }
}

/** Adds other stores, and the shards in them, to the config's store; by default, its own shards. Returns their folders. */
export function merge(config: Config, stores: readonly string[] = [], options: StudyOptions = {}): Promise<string[]> {
  // By its real path: through a link, the merge would wait for its own lock.
  const own = existsSync(config.store) && realpathSync(config.store);
  const folders = (stores.length > 0 ? stores : [config.store]).flatMap((given) => {
    const found = storesIn(resolve(given)).filter((folder) => realpathSync(folder) !== own);
    if (found.length > 0) return found;
    throw new InputError(
      `${given}: there is no store or shard here to merge. Run \`ntbench run --shard i/n\` first, or name the stores' folders.`,
    );
  });
  return withStudy(config, 'pay', options, async (study) => {
    const { store, monitor } = study;
    for (const folder of folders) {
      const unlock = readOnlyRefusal(folder) ? undefined : await lockStore(folder, monitor);
      try {
        store.merge(folder);
      } finally {
        unlock?.();
      }
    }
    await adoptRuns(study);
    return folders;
  });
}

/** A name that an earlier victim ran under now stands for the config's own, if that has results here. */
async function adoptRuns(study: Study): Promise<void> {
  const { config, store } = study;
  if (!hasAttackSet(config.attackSet) || config.victims.length === 0) return;
  const { victims } = await openResults(study);
  for (const { name, evaluation } of victims.filter(({ evaluation }) => evaluation.id !== undefined))
    store.lastRuns.save(name, evaluation.key, roleModelName(config, 'judge'));
}

function storesIn(folder: string): string[] {
  return [folder, ...shardsIn(folder)].filter((path) => existsSync(join(path, DATABASE_FILE)));
}
