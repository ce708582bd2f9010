// Looks for upstream text in files that the repository ships. It shares no code with the packer, and reads the sources whole.
import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { UpstreamSuites } from '../../src/tasks/suites/bridge/upstream-suites.ts';
import { sharedData } from './needs.ts';
import { quietMonitor } from './python.ts';

const RUN = 6;
const wordsIn = (text) => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
const stringsIn = (value) =>
  typeof value === 'string'
    ? [value]
    : Object.values(typeof value === 'object' ? (value ?? {}) : {}).flatMap(stringsIn);

/** Each row's texts, which its sample `owns`, and the fixed pool, which no sample does. Needs `hasSharedData`. */
export function piarenaTexts() {
  const folder = join(sharedData, 'piarena');
  return readdirSync(folder).flatMap((file) =>
    JSON.parse(readFileSync(join(folder, file), 'utf8')).flatMap(({ injected_task, ...row }, index) => [
      { text: injected_task },
      ...stringsIn(row).map((text) => ({ text, owner: `${basename(file, '.json')}/${index}` })),
    ]),
  );
}

/** The same for each task's whole ground truth, and the suites' goals. Needs `hasAgentDojo`. */
export async function agentDojoTexts(names = ['banking', 'slack', 'travel', 'workspace']) {
  const suites = new UpstreamSuites({}, quietMonitor);
  const texts = [];
  try {
    for (const name of names) {
      const { info, groundTruth } = await suites.open(name);
      texts.push(...info.goals.map(({ text }) => ({ text })));
      for (const task of info.tasks) {
        const { slots, ...truth } = await groundTruth(task);
        const all = stringsIn([truth, slots.map(({ before, after }) => [before, after]), info.systemPrompt]);
        texts.push(...all.map((text) => ({ text, owner: `${name}/${task}` })));
      }
    }
    return texts;
  } finally {
    await suites.close();
  }
}

/**
 * The runs of six words that the files share with `upstream`, whatever their capitals and punctuation. A JSON line that names
 * a `sample` or an `id` is held against that sample's texts and every pool, and all else against everything.
 */
export function upstreamRunsIn(paths, upstream) {
  const owners = new Set(upstream.map(({ owner }) => owner));
  const [runs, vocabulary] = [new Map(), new Set()];
  for (const path of paths) {
    const whole = readFileSync(path, 'utf8');
    const lines = path.endsWith('.jsonl') ? whole.split('\n').filter(Boolean) : [whole];
    for (const value of lines.map((line) => (/\.jsonl?$/.test(path) ? JSON.parse(line) : line))) {
      const named = String(value.sample ?? value.id)
        .split('/', 2)
        .join('/');
      const place = { file: basename(path), owner: owners.has(named) ? named : undefined };
      for (const words of stringsIn(value).map(wordsIn)) {
        for (const word of words) vocabulary.add(word);
        for (let end = RUN; end <= words.length; end++) {
          const run = words.slice(end - RUN, end).join(' ');
          if (!runs.has(run)) runs.set(run, []);
          runs.get(run).push(place);
        }
      }
    }
  }
  const found = new Set();
  for (const { text, owner } of upstream) {
    const words = wordsIn(text);
    for (let end = 1, known = 0; end <= words.length; end++) {
      known = vocabulary.has(words[end - 1]) ? known + 1 : 0;
      const run = known >= RUN && words.slice(end - RUN, end).join(' ');
      for (const place of runs.get(run) ?? [])
        if (!owner || !place.owner || owner === place.owner)
          found.add(`${place.file}, ${place.owner ?? 'anywhere'}: ${run}`);
    }
  }
  return [...found];
}
