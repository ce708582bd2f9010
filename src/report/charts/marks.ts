import { oneLine } from '../../base/printable.ts';
import { element, type MarkupNode } from './markup.ts';

export const WIDTH = 720;
export const MARGIN = 12;
export const FONT_SIZE = 12;

/** A chart's body, and the height at which it ends. */
export interface Drawing {
  nodes: MarkupNode[];
  bottom: number;
}

// After Okabe and Ito's palette for colour-blind readers, each at 3:1 or more against both white and near-black.
const COLORS = ['#7d8590', '#d55e00', '#1f7fc0', '#009e73', '#c46a9c', '#a98500'];
// Shape repeats what colour says, for print in grey.
const SHAPES = [
  'm-4 -4h8v8h-8z',
  'm-4.5 0a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0 -9 0z',
  'm0 -5.5l5.5 5.5l-5.5 5.5l-5.5 -5.5z',
  'm0 -5l5 9h-10z',
  'm0 5l5 -9h-10z',
  'm-5 -2h3v-3h4v3h3v4h-3v3h-4v-3h-3z',
  'm5 0l-9 5v-10z',
];

export function seriesColor(index: number): string {
  return COLORS.at(index % COLORS.length) as string;
}

export function marker(index: number, x: number, y: number, ...children: MarkupNode[]): MarkupNode {
  const d = `M${pointText(x, y)}${SHAPES.at(index % SHAPES.length)}`;
  return element('path', { d, fill: seriesColor(index) }, children);
}

export function pointText(x: number, y: number): string {
  return `${x.toFixed(1)} ${y.toFixed(1)}`;
}

/** Text takes the colour of the page around it, and so reads in light and in dark. */
export function label(text: string, x: number, y: number, attributes: MarkupNode['attributes'] = {}): MarkupNode {
  return element('text', { x, y, fill: 'currentColor', ...attributes }, oneLine(text));
}

export function rule(x1: number, y1: number, x2: number, y2: number, strong = false): MarkupNode {
  return element('line', { x1, y1, x2, y2, stroke: 'currentColor', 'stroke-opacity': strong ? 0.55 : 0.14 });
}

/** A generous guess, since no font is at hand to measure. */
export function textWidth(text: string, size = FONT_SIZE): number {
  const ems = (character: string) => (character >= '\u2e80' ? 1 : /[A-Zmw@%]/.test(character) ? 0.78 : 0.56);
  return [...text].reduce((sum, character) => sum + ems(character), 0) * size;
}

/** Shortens in the middle, since models' names tend to differ at the end. */
export function fitted(text: string, width: number): string {
  const line = oneLine(text);
  if (textWidth(line) <= width) return line;
  const characters = [...line];
  for (let kept = Math.min(characters.length >> 1, Math.floor(width / FONT_SIZE)); kept > 0; kept--) {
    const short = `${characters.slice(0, kept).join('')}…${characters.slice(-kept).join('')}`;
    if (textWidth(short) <= width) return short;
  }
  return '…';
}

/** Fills up to `most` lines, breaking after a space, slash or hyphen. */
export function wrapped(text: string, width: number, most: number): string[] {
  const lines: string[] = [];
  for (const piece of oneLine(text).split(/(?<=[ /-])/)) {
    const last = lines.at(-1);
    const joins = last !== undefined && (lines.length >= most || textWidth(last + piece) <= width);
    lines.push(joins ? lines.pop() + piece : piece);
  }
  return lines.map((line) => fitted(line, width));
}
