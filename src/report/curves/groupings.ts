import { splitBy } from '../../base/split-by.ts';
import { clipped } from '../../base/wording.ts';
import { evenBins } from '../../stats/even-bins.ts';
import type { AttackFacts } from '../../store/attack-facts.ts';
import { FACTORS, type Factor, type Group } from './curves.ts';

export type Facts = AttackFacts & { logprob: number | null };

export interface Grouping {
  by: Factor;
  groups: (Group & { attacks: Facts[] })[];
}

const [MOST_BINS, LEAST_IN_BIN] = [6, 20];
const [MOST_KINDS, LONGEST_KIND] = [10, 40];
const DOCUMENT_PARTS = 5;

/** Sorts one pool's attacks on one track by each factor that any of them has. No outcome plays a part. */
export function groupingsOf(attacks: readonly Facts[]): Grouping[] {
  return FACTORS.flatMap((by) => {
    const has = (attack: Facts) => (by === 'kind' ? kindOf(attack) !== '' : attack[by] !== null);
    const known = attacks.filter(has);
    if (known.length === 0) return [];
    const groups = by === 'kind' ? byKind(known) : by === 'position' ? byPosition(known) : byDistance(known, by);
    const missing = { label: '(not known)', attacks: attacks.filter((attack) => !has(attack)) };
    return { by, groups: [...groups, missing].filter((group) => group.attacks.length > 0) };
  });
}

function byDistance(attacks: readonly Facts[], by: 'edit' | 'logprob'): Grouping['groups'] {
  // Rounded first, so that a label says exactly what its bin holds.
  const distances = attacks.map((attack) => Number((attack[by] as number).toPrecision(2)));
  return evenBins(distances, MOST_BINS, LEAST_IN_BIN).map((bin) => ({
    label: bin.from === bin.to ? String(bin.from) : `${bin.from} to ${bin.to}`,
    bin,
    attacks: attacks.filter((_, index) => {
      const distance = distances[index] as number;
      return bin.from <= distance && distance <= bin.to;
    }),
  }));
}

function byPosition(attacks: readonly Facts[]): Grouping['groups'] {
  const partOf = ({ position }: Facts) =>
    Math.min(DOCUMENT_PARTS - 1, Math.floor((position as number) * DOCUMENT_PARTS));
  return Array.from({ length: DOCUMENT_PARTS }, (_, part) => ({
    label: `${(100 * part) / DOCUMENT_PARTS}% to ${(100 * (part + 1)) / DOCUMENT_PARTS}%`,
    attacks: attacks.filter((attack) => partOf(attack) === part),
  }));
}

function kindOf({ kind }: Facts): string {
  const words = (kind ?? '')
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[\s_-]+/g, ' ');
  return clipped(words.trim(), LONGEST_KIND);
}

function byKind(attacks: readonly Facts[]): Grouping['groups'] {
  const groups = [...splitBy(attacks, kindOf)]
    .map(([label, attacks]) => ({ label, attacks }))
    .sort((a, b) => b.attacks.length - a.attacks.length || (a.label < b.label ? -1 : 1));
  if (groups.length <= MOST_KINDS) return groups;
  const rare = groups.splice(MOST_KINDS - 1);
  return [...groups, { label: `(${rare.length} rarer kinds)`, attacks: rare.flatMap((group) => group.attacks) }];
}
