/** How far a passage reaches to either side of its value, in characters. */
const reach = 120;

// A full stop after an initial or a short title does not end a sentence.
const sentenceBreak = /\n|[。！？]|(?<!\b(?:\p{L}|Mrs?|Ms|Dr|St|Mt|No|Lt|Gen|vs))[.!?]["”)]?(?= +["“]?\p{Lu})/gu;

/** The sentence or line that holds a value, cut to whole clauses or words if it is long. */
export function passageAround(text: string, start: number, length: number): string {
  const end = start + length;
  let from = 0;
  let to = text.length;
  for (const { 0: mark, index } of text.matchAll(sentenceBreak)) {
    if (index + mark.length <= start) from = index + mark.length;
    else if (index >= end) {
      to = index + mark.length;
      break;
    }
  }
  let before = text.slice(from, start);
  let after = text.slice(end, to);
  if (before.length > reach) before = before.slice(-reach).replace(/^(?:.*?[,;:] (?=.{30})|\S* )/, '');
  if (after.length > reach) after = after.slice(0, reach).replace(/(?:[,;:] [^,;:]*| \S*)$/, '');
  return (before.replace(/^\s*(?:[-*•]|\d+[.)]) +/, '') + text.slice(start, end) + after).trim();
}
