import type { Attack, Sample } from '../attack-set/format.ts';
import { runCommand } from '../attack-set/part.ts';
import { hasAttackSet } from '../attack-set/read.ts';
import { InputError } from '../base/errors.ts';
import { counted } from '../base/wording.ts';
import { AuditDraws, type AuditUnit, type Draw } from '../store/audit-draws.ts';
import type { StoredSet } from '../store/stored-set.ts';
import { openStoredSet } from '../study/frozen-set.ts';
import { openResults } from '../study/results.ts';
import { openJudge, roleModelName } from '../study/roles.ts';
import type { Study } from '../study/study.ts';
import { queueOf } from './annotators.ts';
import { type Annotator, type AuditItem, type AuditKind, judgeItem, type Queue, targetItem } from './items.ts';
import { AUDIT_KINDS } from './kinds.ts';
import { drawOrder, groupOf } from './strata.ts';
import { judgeUnits, targetUnits } from './units.ts';

/** The paper's sizes, for each family and track. */
const GROUP_SIZE: Record<AuditKind, number> = { targets: 150, judge: 100 };

/**
 * Records a draw of `size` items in all, and gives them in a shuffled order. It extends the recorded draw, unless
 * `redraw` starts again from the run as it is now. With no size, it is the recorded draw or else the paper's size.
 */
export async function drawAudit(study: Study, kind: AuditKind, size?: number, redraw = false): Promise<AuditItem[]> {
  if (size !== undefined && !(Number.isSafeInteger(size) && size > 0))
    throw new InputError(`An audit cannot have ${size} items. Give a size of 1 or more.`);
  const set = openStoredSet(study);
  const draws = new AuditDraws(study.store.database, set.key);
  const recorded = draws.current(kind);
  const draw = recorded && !redraw ? recorded : await startDraw(study, set, draws, kind);
  const wanted = size ?? (recorded?.size || GROUP_SIZE[kind] * new Set(draws.units(draw).map(groupOf)).size);
  const units = draws.units(draw, wanted);
  draws.extend(draw, units.length);
  if (units.length < wanted) {
    const message = `The draw holds all there is to draw from: ${counted(units.length, 'distinct item')}.`;
    study.monitor.emit({ type: 'notice', message });
  }
  return blindOrder(units).map((unit) => itemOf(study, set, unit));
}

/** The units drawn so far, by their items' ids, in the order for labelling. */
export function drawnItems({ store }: Study, kind: AuditKind, set: StoredSet): Map<string, AuditUnit> {
  const draws = new AuditDraws(store.database, set.key);
  const draw = draws.current(kind);
  return new Map(blindOrder(draw ? draws.units(draw, draw.size) : []).map((unit) => [unit.item, unit]));
}

/** The items drawn so far, with this annotator's own answers. */
export function auditQueue(
  study: Study,
  kind: AuditKind,
  annotator: Annotator,
  set = openStoredSet(study),
): Queue<AuditItem> {
  const units = drawnItems(study, kind, set);
  return queueOf(study.store.labels, annotator, [...units.keys()], (id) => {
    const unit = units.get(id);
    return unit && itemOf(study, set, unit);
  });
}

/** Annotators cannot draw, so whoever is about to send them an address should know. */
export function warnIfNothingDrawn(study: Study, currentSet: () => StoredSet): void {
  const isDrawn = (kind: AuditKind) => drawnItems(study, kind, currentSet()).size > 0;
  if (hasAttackSet(study.config.attackSet) && AUDIT_KINDS.some(isDrawn)) return;
  const message =
    'No audit has been drawn, so annotators will find nothing to label yet. Draw one under Audits in `ntbench view`, or with `ntbench audit export --kind judge --size 30`.';
  study.monitor.emit({ type: 'warning', message });
}

async function startDraw(study: Study, set: StoredSet, draws: AuditDraws, kind: AuditKind): Promise<Draw> {
  const { attackSet, store } = study.config;
  const { seed } = set.manifest;
  if (kind === 'targets') {
    const units = targetUnits(set, (sample, attack) => targetItemOf(study, sample, attack));
    if (units.length === 0)
      throw new InputError(`${attackSet}: there are no targets to audit. Build the incorrect or the harmful track.`);
    return draws.start(kind, drawOrder(units, seed));
  }
  const results = await openResults(study, set);
  const units = judgeUnits(results);
  if (units.length === 0) {
    throw new InputError(
      `${store}: this config's judge has no verdict here, so there is nothing to audit. Run \`${runCommand(set.part)}\` first.`,
    );
  }
  return draws.start(kind, drawOrder(units, seed), {
    name: roleModelName(study.config, 'judge'),
    key: (await openJudge(study)).key,
    victimKeys: results.victims.map(({ key }) => key),
  });
}

/** In the order of the draw, verdicts take turns. Ids are hashes, so their order gives nothing away. */
function blindOrder(units: readonly AuditUnit[]): AuditUnit[] {
  return units.toSorted((a, b) => (a.item < b.item ? -1 : 1));
}

function targetItemOf({ kindOf, prompts }: Study, sample: Sample, attack: Attack): AuditItem {
  return targetItem(sample, attack, kindOf(sample).describe(sample), prompts.text('harm-policy'));
}

export function itemOf(study: Study, set: StoredSet, unit: AuditUnit): AuditItem {
  const sample = set.sample(unit.sample);
  const attack = set.attack(unit.sample, unit);
  const trial = unit.judged && study.store.trials.find(unit.judged.trialKey);
  // An answer that was drawn before it was over the limit cannot be shown.
  const outcome = trial?.outcome ?? { answer: `[Not shown: ${trial?.failure?.message ?? 'its trial is gone.'}]` };
  const item = unit.judged ? judgeItem(sample, attack, outcome) : targetItemOf(study, sample, attack);
  return { ...item, id: unit.item };
}
