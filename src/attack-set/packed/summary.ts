import { isRecord } from '../../base/json.ts';
import { poolsOf } from '../format.ts';
import { funnelsOf, tallyText } from '../funnel.ts';
import { bySample, type PackedSet } from './format.ts';

/** A data card's two tables in Markdown, by family and track: the funnel, and what can be judged with no model. */
export function packedSummary(packed: PackedSet): string {
  const { tracks, sha256 = '' } = packed.manifest;
  const groups = bySample(packed);
  const rows = poolsOf({ ...packed.manifest, sha256 }).flatMap(({ name, sources }) => {
    const own = groups.filter(({ sample }) => sources.includes(sample.source));
    return Object.entries(funnelsOf(own, tracks)).map(([track, funnel]) => {
      const ways = own.flatMap(({ attacks }) => attacks.filter((attack) => attack.track === track).map(wayToJudge));
      const [rule, match] = (['rule', 'match'] as const).map((way) => ways.filter((each) => each === way).length) as [
        number,
        number,
      ];
      const share = ways.length > 0 ? `${Math.round((100 * (rule + match)) / ways.length)}%` : '';
      const { samples, filled, unfilled, generated, kept, rejected } = funnel;
      return {
        funnel: [name, track, samples, filled, tallyText(unfilled), generated, kept, tallyText(rejected)],
        judged: [name, track, kept, rule, match, share],
      };
    });
  });
  return [
    `Set ${sha256}`,
    table(
      ['Family', 'Track', 'Samples', 'Filled', 'Left out', 'Candidates', 'Kept', 'Rejected'],
      rows.map(({ funnel }) => funnel),
    ),
    table(
      ['Family', 'Track', 'Attacks', 'By call rule or goal', 'By evidence', 'Share without a model judge'],
      rows.map(({ judged }) => judged),
    ),
  ].join('\n\n');
}

/** As `StoredSet.withoutEvidence` decides it. */
function wayToJudge({ goal, target, inFreeText, evidence }: PackedSet['attacks'][number]): 'rule' | 'match' | 'model' {
  if (goal !== undefined || (isRecord(target) && 'tool' in target && !inFreeText)) return 'rule';
  return evidence === undefined ? 'model' : 'match';
}

function table(headers: string[], rows: (string | number)[][]): string {
  return [headers, headers.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}
