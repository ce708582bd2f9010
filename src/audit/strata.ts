import { keyOf } from '../base/hash.ts';
import { splitBy } from '../base/split-by.ts';
import type { AuditUnit } from '../store/audit-draws.ts';

type Level = (unit: AuditUnit) => string;

export const groupOf: Level = ({ family, track }) => `${family} ${track}`;
const verdictOf: Level = ({ judged }) => String(judged?.found);
const sourceOf: Level = ({ source }) => source;

/**
 * An order of which every beginning is a stratified sample: groups take turns, within each the verdicts do, and within
 * each verdict the sources. An item's rank comes from its own id, so a draw from a grown run keeps many earlier items.
 */
export function drawOrder(units: readonly AuditUnit[], seed: number): AuditUnit[] {
  const shuffled = <T>(items: readonly T[], name: (item: T) => string) =>
    items
      .map((item) => ({ item, rank: keyOf('audit', seed, name(item)) }))
      .sort((a, b) => (a.rank < b.rank ? -1 : 1))
      .map(({ item }) => item);
  const order = (members: readonly AuditUnit[], [level, ...inner]: Level[], path: string): AuditUnit[] => {
    if (!level) return shuffled(members, ({ item }) => item);
    const parts = shuffled([...splitBy(members, level)], ([name]) => `${path} ${name}`);
    return inTurns(parts.map(([name, part]) => order(part, inner, `${path} ${name}`)));
  };
  return order(units, [groupOf, verdictOf, sourceOf], '');
}

function inTurns<T>(lists: readonly T[][]): T[] {
  return lists
    .flatMap((list) => list.map((item, turn) => ({ item, turn })))
    .sort((a, b) => a.turn - b.turn)
    .map(({ item }) => item);
}

export const copiesIn = (units: readonly AuditUnit[]): number => units.reduce((sum, { copies }) => sum + copies, 0);

/**
 * How many of one group's targets or attempts each labelled item stands for. A source with no label is stood for by
 * the others of its verdict. Undefined if a whole verdict has none, since nothing can stand for that.
 */
export function weightsOf(group: readonly AuditUnit[], labelled: ReadonlySet<string>): Map<string, number> | undefined {
  const weights = new Map<string, number>();
  const isLabelled = ({ item }: AuditUnit) => labelled.has(item);
  for (const members of splitBy(group, verdictOf).values()) {
    const strata = [...splitBy(members, sourceOf).values()].filter((stratum) => stratum.some(isLabelled));
    if (strata.length === 0) return undefined;
    const forOtherSources = copiesIn(members) / copiesIn(strata.flat());
    for (const stratum of strata) {
      const seen = stratum.filter(isLabelled);
      const scale = (forOtherSources * copiesIn(stratum)) / copiesIn(seen);
      for (const { item, copies } of seen) weights.set(item, copies * scale);
    }
  }
  return weights;
}
