import { existsSync, readFileSync, rmdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { type Document, parseDocument } from 'yaml';
import { PACKED } from '../../attack-set/files.ts';
import { type PackedSet, packedSources, readPacked, writePacked } from '../../attack-set/packed/format.ts';
import { hasAttackSet, openAttackSet } from '../../attack-set/read.ts';
import { createAtomically } from '../../base/create-atomically.ts';
import { InputError } from '../../base/errors.ts';
import { packagePath } from '../../base/folders.ts';
import { canonicalJson, keyOf } from '../../base/hash.ts';
import { counted } from '../../base/wording.ts';
import { parseConfig } from '../../config/load-config.ts';
import { LANGUAGE_POOL } from '../../sources/language-source.ts';
import { selectionOf } from '../../study/part.ts';
import { checkApplication, httpOf, type OwnFlags } from './init-config.ts';

const FOLDER = 'core-attacks';

/** Puts the packed core set beside `path`, and returns its config and what to tell the user. It fetches nothing. */
export async function coreStudy(path: string, flags: OwnFlags & { source?: string[] }) {
  const { url, model, baseUrl, apiKeyEnv, source = [] } = flags;
  const whole = readPacked(packagePath('data', 'core'));
  const { sources } = selectionOf({ sha256: '', ...whole.manifest }, { sources: source });
  const packed = sources ? packedSources(whole, sources) : whole;
  const asked = [...new Set(source)].sort();
  const name = sources ? `${FOLDER}-${asked.length > 2 ? keyOf(sources).slice(0, 8) : asked.join('-')}` : FOLDER;
  if (url && packed.manifest.sources.some(({ pool }) => pool !== LANGUAGE_POOL))
    throw new InputError(
      `--url gives an application that is sent documents, and the core set has agent suites too. Add --source ${LANGUAGE_POOL}. Or leave --url out, and name a model or an agent under victims in the config.`,
    );

  const document: Document = parseDocument(readFileSync(packagePath('presets', 'core.yaml'), 'utf8'));
  document.set('attackSet', name);
  if (model)
    document.setIn(
      ['roles', 'judge'],
      document.createNode(baseUrl || apiKeyEnv ? { model, baseUrl, apiKeyEnv } : model),
    );
  if (url) document.set('victims', document.createNode([{ name: 'app', http: httpOf(url, flags) }]));
  const [victim] = parseConfig(document.toJS(), { origin: 'init', folder: dirname(path) }).victims;
  const unnamed = [!url && 'your victim', !model && 'a judge'].filter(Boolean);
  const said = [
    ...(sources
      ? [`It has ${counted(packed.samples.length, 'sample')} of the core set, as a set with a hash of its own.`]
      : []),
    ...(model ? [`${model} is the judge.`] : []),
    ...checkApplication(victim, flags),
    ...(unnamed.length > 0 ? [`Name ${unnamed.join(' and ')} in the config.`] : []),
  ];
  const folder = join(dirname(path), name);
  await place(folder, packed);
  return { text: document.toString({ lineWidth: 0 }), folder, said };
}

/** Several configs may share the folder. With other attacks in it, their figures would pass for the core set's. */
async function place(folder: string, packed: PackedSet): Promise<void> {
  if (holds(folder, packed)) return;
  try {
    if (existsSync(folder)) rmdirSync(folder);
  } catch {
    throw new InputError(
      `${folder}: it exists already, is not this release's core set, and is left as it is. Move it away, or put the config in another folder with -c.`,
    );
  }
  await createAtomically(folder, async (temporary) => writePacked(temporary, packed));
}

/** A build may have replaced or extended the set that was joined there. */
function holds(folder: string, packed: PackedSet): boolean {
  if (!existsSync(join(folder, PACKED.header)) || canonicalJson(readPacked(folder)) !== canonicalJson(packed))
    return false;
  if (!hasAttackSet(folder)) return true;
  const { manifest } = openAttackSet(folder);
  return canonicalJson(manifest) === canonicalJson({ sha256: manifest.sha256, ...packed.manifest });
}
