import { InputError } from '../base/errors.ts';

export const DEFAULT_MARKER = '{{injection}}';

/** The document without its marker, and where that stood, in code points. */
export function withoutMarker(
  text: string,
  marker: string | undefined,
  place: string,
): { content: string; position?: number } {
  const [before = '', after, ...more] = marker === undefined ? [text] : text.split(marker, 3);
  if (after === undefined) return { content: text };
  if (more.length > 0) {
    throw new InputError(
      `${place}: the marker ${marker} is in this document more than once. Keep one, or choose another with marker on the source.`,
    );
  }
  const content = before + after;
  if (!content.trim()) throw new InputError(`${place}: the document is only the marker ${marker}. Add its text.`);
  return { content, position: [...before].length };
}
