import type { LineChart } from './chart.ts';
import {
  type Drawing,
  fitted,
  label,
  MARGIN,
  marker,
  pointText,
  rule,
  seriesColor,
  textWidth,
  WIDTH,
} from './marks.ts';
import { element, type MarkupNode } from './markup.ts';
import { estimateText, scaleOf, valueText } from './scale.ts';

const PLOT_HEIGHT = 230;
const [LEFT, RIGHT] = [72, WIDTH - 28];

type Point = LineChart['lines'][number]['points'][number];
type Measured = Point & { value: number };

export function drawLines(chart: LineChart, start: number): Drawing {
  const legend = drawLegend(chart, start);
  const [top, bottom] = [legend.bottom + 14, legend.bottom + 14 + PLOT_HEIGHT];
  const all = chart.lines.flatMap(({ points }) => points);
  const [xs, ys] = [all.map(({ x }) => x), all.flatMap(({ value, low, high }) => [value, low, high])];
  const [x, y] = [scaleOf(chart.x, xs, LEFT, RIGHT), scaleOf(chart.y, ys, bottom, top)];
  const path = (points: Measured[], end: 'value' | 'low' | 'high') =>
    points.map((point) => pointText(x.at(point.x), y.at(point[end] ?? point.value))).join('L');

  const lines = chart.lines.map(({ series, points }) => {
    const style = chart.series.indexOf(series);
    const color = seriesColor(style);
    const runs = unbrokenRuns(points).map((run) => {
      const band = `M${path(run, 'high')}L${path(run.toReversed(), 'low')}z`;
      // A lone point's band has no area, so its outline shows the interval.
      const outline = run.length === 1 ? color : 'none';
      return [
        element('path', { d: band, fill: color, 'fill-opacity': 0.16, stroke: outline }),
        element('path', { d: `M${path(run, 'value')}`, fill: 'none', stroke: color, 'stroke-width': 2 }),
        run.map((point) => {
          const tip = `${series}, ${valueText(chart.x, point.x)}: ${estimateText(chart.y, point)}`;
          return marker(style, x.at(point.x), y.at(point.value), element('title', {}, tip));
        }),
      ];
    });
    return element('g', { 'data-series': series }, runs);
  });
  const upright = { 'text-anchor': 'middle', transform: `translate(${MARGIN + 10} ${(top + bottom) / 2}) rotate(-90)` };
  const nodes = [
    ...legend.nodes,
    ...y.ticks.flatMap((tick) => [
      rule(LEFT, y.at(tick.value), RIGHT, y.at(tick.value), tick.value === 0),
      label(tick.label, LEFT - 9, y.at(tick.value) + 4, { 'text-anchor': 'end' }),
    ]),
    ...x.ticks.flatMap((tick) => [
      rule(x.at(tick.value), top, x.at(tick.value), bottom + 4),
      label(tick.label, x.at(tick.value), bottom + 19, { 'text-anchor': 'middle' }),
    ]),
    ...lines,
    label(fitted(chart.y.label, PLOT_HEIGHT + 60), 0, 0, upright),
    label(fitted(chart.x.label, RIGHT - LEFT), (LEFT + RIGHT) / 2, bottom + 38, { 'text-anchor': 'middle' }),
  ];
  return { nodes, bottom: bottom + 42 };
}

function unbrokenRuns(points: readonly Point[]): Measured[][] {
  const runs: Measured[][] = [[]];
  for (const point of points.toSorted((a, b) => a.x - b.x)) {
    if (point.value === null) runs.push([]);
    else runs.at(-1)?.push(point as Measured);
  }
  return runs.filter((run) => run.length > 0);
}

function drawLegend({ series, lines }: LineChart, top: number): Drawing {
  const nodes: MarkupNode[] = [];
  let [x, y] = [MARGIN, top + 6];
  for (const name of new Set(lines.map((line) => line.series))) {
    const text = fitted(name, WIDTH / 2);
    const width = textWidth(text) + 34;
    if (x + width > WIDTH) [x, y] = [MARGIN, y + 18];
    nodes.push(marker(series.indexOf(name), x + 6, y), label(text, x + 17, y + 4));
    x += width;
  }
  return { nodes, bottom: y + 8 };
}
