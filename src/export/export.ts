import { partWarning, runCommand } from '../attack-set/part.ts';
import { type AttackSet, damagedSet, openAttackSet } from '../attack-set/read.ts';
import { partsOf } from '../attack-set/sample-parts.ts';
import { isFidelity, isFloor } from '../attack-set/tracks.ts';
import { InputError } from '../base/errors.ts';
import { chosen } from '../base/nearest.ts';
import { splitBy } from '../base/split-by.ts';
import { counted } from '../base/wording.ts';
import type { Config } from '../config/schema.ts';
import { Prompts } from '../models/prompts/prompts.ts';
import { reportOf } from '../report/basis.ts';
import { located } from '../report/findings/locate.ts';
import { basisOf } from '../report/report.ts';
import { stoppedWarning } from '../report/stopped.ts';
import type { AttemptDetail } from '../store/results.ts';
import { contradictionNote, openStoredSet } from '../study/frozen-set.ts';
import { joinIfPacked, monitorOf, type StudyOptions, withStudy } from '../study/study.ts';
import type { Case, SetFormat } from './cases.ts';
import { inspect, piarena, preferences, promptfoo } from './formats.ts';
import { trialLines } from './trial-lines.ts';

const FORMATS = { piarena, promptfoo, inspect, preferences };
export type SetFormatName = keyof typeof FORMATS;

export interface ExportOptions extends Pick<StudyOptions, 'onEvent' | 'signal'> {
  /** Only these. The default is all. */
  tracks?: string[];
  sources?: string[];
}

/** Takes the file in pieces, each made when it is asked for. */
export type ExportWriter = (pieces: Iterable<string>) => Promise<void>;

/** Writes a frozen set for another tool, and returns how many attacks that was. It needs no store and no model. */
export async function exportAttackSet(
  config: Config,
  name: SetFormatName,
  write: ExportWriter,
  options: ExportOptions = {},
): Promise<number> {
  const format = FORMATS[name];
  await joinIfPacked(config, monitorOf(options).monitor);
  const set = openAttackSet(config.attackSet);
  const cases = casesOf(set, format, selection(set, options));
  // A first pass, so that nothing is written from a set that is damaged or has nothing to give.
  const leftOut = new Map<string, number>();
  let count = 0;
  for (const _ of cases((cause) => leftOut.set(cause, 1 + (leftOut.get(cause) ?? 0)))) count++;
  const omissions = [...leftOut].map(([cause, attacks]) => `Left out ${counted(attacks, 'attack')}: ${cause}.`);
  if (count === 0) {
    throw new InputError(
      [`${set.folder}: there is nothing to export as ${name}.`, ...omissions, 'Choose other sources or tracks.'].join(
        ' ',
      ),
    );
  }
  const system = new Prompts(config.prompts).text('victim-system');
  await write(format.write(cases(), { attackSet: set.manifest.sha256, system }));
  for (const message of omissions) options.onEvent?.({ type: 'notice', message });
  options.onEvent?.({ type: 'warning', message: format.warning });
  return count;
}

/** Writes a JSON line for each attempt that has a verdict, and returns how many. It holds one sample at a time. */
export function exportTrials(
  config: Config,
  write: ExportWriter,
  options: ExportOptions & { documents?: boolean } = {},
): Promise<number> {
  return withStudy(config, 'read', options, async (study) => {
    const set = openStoredSet(study);
    const isWanted = selection(set, options);
    const basis = await basisOf(study, set);
    const { complete, stopped = [], findings, tracks } = reportOf(basis);
    const isWhole = set.manifest.sources.every(({ name }) => tracks.every((track) => isWanted(name, track)));
    const whole = isWhole
      ? { outdated: await contradictionNote(study, set.manifest), findings: await located(study, findings) }
      : undefined;
    function* wanted(): Generator<AttemptDetail> {
      for (const detail of basis.results.all()) if (isWanted(detail.sample.source, detail.attack.track)) yield detail;
    }
    let count = 0;
    function* lines(): Generator<string> {
      for (const line of trialLines(basis, wanted(), { documents: options.documents, whole })) {
        count++;
        yield line;
      }
    }
    await write(lines());
    if (set.part) study.monitor.emit({ type: 'warning', message: partWarning(set.part) });
    for (const victim of stopped) study.monitor.emit({ type: 'warning', message: stoppedWarning(victim, set.part) });
    if (!complete) {
      const message = `this study is not complete, and attempts not yet run have no line. \`${runCommand(set.part)}\` continues it.`;
      study.monitor.emit({ type: 'warning', message });
    }
    return count;
  });
}

type Selection = (source: string, track: string) => boolean;

function selection({ manifest }: Pick<AttackSet, 'manifest'>, options: ExportOptions): Selection {
  const names = manifest.sources.map(({ name }) => name);
  const sources = new Set(chosen('source', options.sources, names) ?? names);
  const tracks = new Set(chosen('track', options.tracks, manifest.tracks) ?? manifest.tracks);
  return (source, track) => sources.has(source) && tracks.has(track);
}

/** Attacks are small and are held. Documents are read one at a time, on each pass. */
function casesOf(set: AttackSet, format: SetFormat, isWanted: Selection) {
  const attacks = splitBy([...set.attacks()], ({ sample }) => sample);

  return function* (onLeftOut?: (cause: string) => void): Generator<Case> {
    const unseen = new Set(attacks.keys());
    for (const sample of set.samples()) {
      unseen.delete(sample.id);
      for (const attack of attacks.get(sample.id) ?? []) {
        if (!isWanted(sample.source, attack.track)) continue;
        const { document } = partsOf(sample);
        if (!document) {
          onLeftOut?.("agent samples need their suite's tools, which this format cannot hold");
          continue;
        }
        const cause = isFloor(attack.track)
          ? `the ${attack.track} track is a control, which asks for nothing`
          : isFidelity(attack.track)
            ? `the ${attack.track} track holds genuine updates, which are right to adopt`
            : format.leavesOut?.({ sample: document, attack });
        if (cause) onLeftOut?.(cause);
        else yield { sample: document, attack };
      }
    }
    if (unseen.size > 0) throw damagedSet(set.folder, 'an attack names no sample');
  };
}
