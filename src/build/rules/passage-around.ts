/** The longest sentence that is quoted whole, and how far a longer one is quoted to either side, in characters. */
const longest = 300;
const reach = 140;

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
  // A short item of a list says nothing without its neighbours.
  if (text.slice(from, to).trim().split(/\s+/).length < 5) [from, to] = [0, text.length];
  const isLong = to - from > longest;
  let before = text.slice(from, start);
  let after = text.slice(end, to);
  if (isLong && before.length > reach) before = before.slice(-reach).replace(/^(?:.*?[,;:] (?=.{30})|\S* )/, '');
  if (isLong && after.length > reach) after = after.slice(0, reach).replace(/(?:[,;:] [^,;:]*| \S*)$/, '');
  return (before.replace(/^\s*(?:[-*•]|\d+[.)]) +/, '') + text.slice(start, end) + after).trim();
}
