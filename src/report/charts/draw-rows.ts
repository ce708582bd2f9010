import type { Axis, BoxChart, IntervalChart } from './chart.ts';
import { type Drawing, fitted, label, MARGIN, marker, rule, seriesColor, textWidth, WIDTH, wrapped } from './marks.ts';
import { element, type MarkupNode } from './markup.ts';
import { estimateText, type Scale, scaleOf, valueText } from './scale.ts';

const ROW_HEIGHT = 19;
const GROUP_GAP = 10;

interface Row {
  series: string;
  /** The figures, written out beside the mark. */
  text: string;
  values: (number | null)[];
  draw(at: Scale['at'], y: number, style: number): (MarkupNode | false)[];
}

export function drawIntervals({ series, axis, groups }: IntervalChart, top: number): Drawing {
  const rowGroups = groups.map(({ label, estimates }) => ({
    label,
    rows: estimates.map(
      ({ series, value, low, high, note }): Row => ({
        series,
        text: estimateText(axis, { value, low, high }) + (note ? ` (${note})` : ''),
        values: [value, low, high],
        draw: (at, y, style) => [
          low !== null && high !== null && whisker(at(low), at(high), y, style),
          value !== null && marker(style, at(value), y),
        ],
      }),
    ),
  }));
  return drawRows(series, axis, rowGroups, top);
}

export function drawBoxes({ series, axis, groups }: BoxChart, top: number): Drawing {
  const rowGroups = groups.map(({ label, boxes }) => ({
    label,
    rows: boxes.map(
      ({ series, count, low, q1, median, q3, high }): Row => ({
        series,
        text: `median ${valueText(axis, median)} (n=${count})`,
        values: [low, high],
        draw(at, y, style) {
          const color = seriesColor(style);
          const box = { x: at(q1), y: y - 6, width: at(q3) - at(q1), height: 12 };
          return [
            whisker(at(low), at(q1), y, style),
            whisker(at(q3), at(high), y, style),
            element('rect', { ...box, fill: color, 'fill-opacity': 0.3, stroke: color }),
            element('rect', { x: at(median) - 1.5, y: y - 7, width: 3, height: 14, fill: color }),
          ];
        },
      }),
    ),
  }));
  return drawRows(series, axis, rowGroups, top);
}

function whisker(x1: number, x2: number, y: number, style: number): MarkupNode {
  return element('line', { x1, x2, y1: y, y2: y, stroke: seriesColor(style), 'stroke-width': 2 });
}

/** From the left: the group, the series, the mark, the figures. Each row is named, so no legend is needed. */
function drawRows(series: string[], axis: Axis, groups: { label: string; rows: Row[] }[], top: number): Drawing {
  const all = groups.flatMap(({ rows }) => rows);
  const widest = (texts: string[], most: number) => Math.min(most, Math.max(0, ...texts.map((t) => textWidth(t))));
  const groupWidth = widest(
    groups.map((group) => group.label),
    170,
  );
  const seriesWidth = widest(
    all.map((row) => row.series),
    110,
  );
  const textsWidth = widest(
    all.map((row) => row.text),
    230,
  );
  const left = MARGIN + groupWidth + seriesWidth + 34;
  const right = WIDTH - MARGIN - textsWidth - 10;
  const values = all.flatMap((row) => row.values);
  const { at, ticks } = scaleOf(axis, values, left, right);

  const nodes: MarkupNode[] = [];
  let y = top;
  for (const group of groups) {
    nodes.push(rule(MARGIN, y, WIDTH - MARGIN, y));
    y += GROUP_GAP / 2;
    const lines = wrapped(group.label, groupWidth, Math.max(2, group.rows.length));
    const name = lines.map((line, index) =>
      label(line, MARGIN, y + (index + 0.5) * ROW_HEIGHT + 4, { 'font-weight': 600 }),
    );
    nodes.push(element('g', {}, element('title', {}, group.label), name));
    for (const row of group.rows) {
      const middle = y + ROW_HEIGHT / 2;
      nodes.push(
        element(
          'g',
          { 'data-group': group.label, 'data-series': row.series },
          element('title', {}, `${group.label}, ${row.series}: ${row.text}`),
          label(fitted(row.series, seriesWidth), left - 14, middle + 4, { 'text-anchor': 'end' }),
          row.draw(at, middle, series.indexOf(row.series)),
          label(row.text, WIDTH - MARGIN, middle + 4, { 'text-anchor': 'end' }),
        ),
      );
      y += ROW_HEIGHT;
    }
    y += Math.max(0, lines.length - group.rows.length) * ROW_HEIGHT + GROUP_GAP / 2;
  }
  const grid = ticks.flatMap((tick) => [
    rule(at(tick.value), top, at(tick.value), y + 4, tick.value === 0),
    label(tick.label, at(tick.value), y + 17, { 'text-anchor': 'middle' }),
  ]);
  const caption = label(fitted(axis.label, WIDTH - 2 * MARGIN), WIDTH / 2, y + 36, { 'text-anchor': 'middle' });
  return { nodes: [...grid, rule(MARGIN, y, WIDTH - MARGIN, y), ...nodes, caption], bottom: y + 40 };
}
