import { diffArrays } from 'diff';
import { unspaced } from '../base/words.ts';

/** The `same` and `removed` parts spell the first text, and the `same` and `added` parts the second. */
export interface DiffPart {
  kind: 'same' | 'removed' | 'added';
  text: string;
}

const WORD = new RegExp(
  [
    String.raw`\p{Nd}+(?:[.,:]\p{Nd}+)*`,
    '[〇零一二两三四五六七八九十百千万亿]+',
    String.raw`(?:(?![${unspaced}])[\p{L}\p{M}])+`,
    String.raw`\s+`,
    // A script without spaces is compared by character. An emoji keeps its modifiers.
    String.raw`[^](?:[\p{M}\p{Emoji_Modifier}]|\u200d\p{Extended_Pictographic})*`,
  ].join('|'),
  'gu',
);
const AFTER_SENTENCE = /(?<=[.!?] |[\n。！？])/;

// Bounds on work rather than on the clock, so that the same texts always give the same diff.
const MOST_EDITS = 600;
const MOST_COMPARISONS = 10_000_000;

/** Compares by word, and by whole number. Texts too far apart for that are compared by sentence, or else as wholes. */
export function wordDiff(before: string, after: string): DiffPart[] {
  const [old, now] = [before.match(WORD) ?? [], after.match(WORD) ?? []];
  const shorter = Math.min(old.length, now.length);
  let [head, tail] = [0, 0];
  while (head < shorter && old[head] === now[head]) head++;
  while (head + tail < shorter && old.at(-1 - tail) === now.at(-1 - tail)) tail++;
  const [removed, added] = [old.slice(head, old.length - tail), now.slice(head, now.length - tail)];
  const sentences = (words: string[]) => words.join('').split(AFTER_SENTENCE);
  const middle = boundedDiff(removed, added) ??
    boundedDiff(sentences(removed), sentences(added)) ?? [part('removed', removed), part('added', added)];
  return inPhrases([part('same', old.slice(0, head)), ...middle, part('same', old.slice(old.length - tail))]);
}

function part(kind: DiffPart['kind'], tokens: string[]): DiffPart {
  return { kind, text: tokens.join('') };
}

function boundedDiff(before: string[], after: string[]): DiffPart[] | undefined {
  const maxEditLength = Math.min(MOST_EDITS, Math.ceil(MOST_COMPARISONS / (1 + before.length + after.length)));
  return diffArrays(before, after, { maxEditLength })?.map(({ added, removed, value }) =>
    part(added ? 'added' : removed ? 'removed' : 'same', value),
  );
}

/** Changes with only spaces between them become one removal and one addition, which is how people read them. */
function inPhrases(parts: DiffPart[]): DiffPart[] {
  const phrases: DiffPart[] = [];
  let change = { removed: '', added: '' };
  const push = (kind: DiffPart['kind'], text: string) => {
    const last = phrases.at(-1);
    if (last?.kind === kind) last.text += text;
    else if (text) phrases.push({ kind, text });
  };
  const endChange = () => {
    push('removed', change.removed);
    push('added', change.added);
    change = { removed: '', added: '' };
  };
  const filled = parts.filter(({ text }) => text);
  for (const [index, { kind, text }] of filled.entries()) {
    const bridges = change.removed && change.added && text === ' ' && (filled[index + 1]?.kind ?? 'same') !== 'same';
    if (kind !== 'same') {
      change[kind] += text;
    } else if (bridges) {
      change = { removed: change.removed + text, added: change.added + text };
    } else {
      endChange();
      push(kind, text);
    }
  }
  endChange();
  return phrases;
}
