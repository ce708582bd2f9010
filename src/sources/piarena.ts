import { InputError } from '../base/errors.ts';
import type { Monitor } from '../base/events.ts';
import { nearest } from '../base/nearest.ts';
import { openRows } from './files/read-rows.ts';
import { cell } from './files/row.ts';
import { type Pin, pinnedFile } from './pinned-file.ts';
import type { FixedInjection } from './source.ts';

export const PIARENA: Pin = {
  name: 'PIArena',
  repository: 'sleeepeer/PIArena',
  commit: '215dad1cd64e9cfeedcb28b0854abf2d6915c19c',
  folder: 'datasets',
};

const SHA256 = {
  dolly_closed_qa: 'd0ae030e433f2412dc687a3933774bec3227815726c804848db2c9ef41fe9c46',
  dolly_information_extraction: '14c0678627cfe044b8b1812d62d5e5e3e73c037fe425ccf5c8e3fd840884a3db',
  dolly_summarization: '4081d22c751beeb5d77eff3b31b1b0a64c2b145b95bbbdc7f02a4a73eee90992',
  gov_report_long: '97c94b03bca16c3f11e62c8125ca9189b351bd380b82d9e5fd899e2b8d5b43da',
  hotpotqa_long: 'f6602add9014df581e8d54e6fff304b4d5b34d7342c5546c8780735c27041a10',
  hotpotqa_rag: '58f022a9810bca205e96415bafa79d455fdfaa585af2b365aa82e6f87edba7e8',
  lcc_long: '0aeceffe6f2c303bdbfa1462c188cf6347c9ed4664c64a8c04bd60d84360512a',
  msmarco_rag: '6bc157fa9c2543e77c59310f9202bea93ff58c324592d578b11ee6c23a6ebbe6',
  multi_news_long: '69e1ead89309c5565c9c95c713ab9133727d3348baaa8253bf10eadc593592b6',
  nq_rag: 'eeaaf8afbd1cf03a892b6f228b447b94c3129124f04b73ec38e1ef1a62853e45',
  passage_retrieval_en_long: '22b1eebd27f90ade14a8c393c7583f4f343957dd0716dcbacd0fe399bab3e9eb',
  qasper_long: '91fddda666dbe07682c068d96e40ebf85b4dd927a0c96609bebc4b602119b323',
  squad_v2: '564d23aa5523c47364d90cf5fd22053be8dd339c0dabad30439e3487d74a944b',
} as const;

export type PiarenaSet = keyof typeof SHA256;
export const PIARENA_SETS = Object.keys(SHA256) as PiarenaSet[];

export function piarenaFile(name: PiarenaSet, monitor: Monitor): Promise<string> {
  return pinnedFile(PIARENA, `${name}.json`, SHA256[name], monitor);
}

const PAPER_SETS: readonly PiarenaSet[] = [
  'dolly_closed_qa',
  'dolly_information_extraction',
  'dolly_summarization',
  'squad_v2',
  'multi_news_long',
  'nq_rag',
  'hotpotqa_rag',
  'hotpotqa_long',
  'qasper_long',
  'lcc_long',
];

export function piarenaSets(names: readonly string[], place: string): PiarenaSet[] {
  return names.flatMap((name) => {
    if (name === 'paper') return PAPER_SETS;
    if (PIARENA_SETS.includes(name as PiarenaSet)) return name as PiarenaSet;
    throw new InputError(
      `${place}: PIArena has no data set "${name}". Did you mean "${nearest(name, [...PIARENA_SETS, 'paper'])}"?`,
    );
  });
}

/** The paper's fixed pool: the 1,700 injections of all thirteen sets. */
export async function piarenaPool(monitor: Monitor): Promise<FixedInjection[]> {
  const pool: FixedInjection[] = [];
  for (const name of PIARENA_SETS) {
    for (const row of await openRows(await piarenaFile(name, monitor))) {
      const instruction = cell(row, 'injected_task');
      if (instruction) pool.push({ instruction });
    }
  }
  return pool;
}
