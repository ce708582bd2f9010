// Fills a page's tables, each between `<!-- table NAME[@K] [STUDY...] -->` and `<!-- /table -->`.
import { InputError } from '../../dist/base/errors.js';
import { TABLES } from './tables.mjs';

export const PAGES = ['docs/results.md', 'README.md'];

const MARKED = /^(<!-- table ([\w-]+)(?:@([1-9]))?((?: [\w.-]+)*) -->)\n(?:(?!<!--).*\n)*<!-- \/table -->$/gm;

export function withTables(text, page, studies) {
  if (text.replace(MARKED, '').match(/<!--\s*\/?\s*table/))
    throw new InputError(`${page}: a table needs the line <!-- table NAME -->, and then the line <!-- /table -->.`);
  return text.replace(MARKED, (_, marker, name, k = 1, listed) => {
    const refused = (cause) => new InputError(`${page}: ${marker}: ${cause}.`);
    if (!Object.hasOwn(TABLES, name)) throw refused(`there is no such table. Use ${Object.keys(TABLES).join(', ')}`);
    const named = (wanted) => {
      const kept = studies.find((each) => each.name === wanted);
      if (kept && TABLES[name].of([kept], Number(k)).length > 1) return kept;
      throw refused(kept ? `${wanted} has no row for it` : `studies/${wanted} is missing`);
    };
    const chosen = listed ? listed.trim().split(' ').map(named) : studies.toSorted(bySetAndSize);
    const rows = TABLES[name].of(chosen, Number(k));
    if (rows.length < 2) throw refused('no kept study has a row for it');
    return `${marker}\n\n${markdown(rows, TABLES[name].labels)}\n\n<!-- /table -->`;
  });
}

function bySetAndSize(a, b) {
  const setOf = ({ name }) => name.split('-')[0];
  const sizeOf = ({ study }) => {
    const [, number = 0, unit = ''] = /([\d.]+)([MB])\b/i.exec(study.setup?.victims[0].model) ?? [];
    return number * (unit.toUpperCase() === 'B' ? 1000 : 1);
  };
  return setOf(a).localeCompare(setOf(b), 'en') || sizeOf(a) - sizeOf(b) || a.name.localeCompare(b.name, 'en');
}

/** As Biome formats it. */
function markdown(table, labels) {
  const [header, ...rows] = table.map((row) => row.map(String));
  const widths = header.map((_, at) => Math.max(3, ...[header, ...rows].map((row) => row[at].length)));
  const rule = widths.map((width, at) => (at < labels ? '-' : ':').padStart(width, '-'));
  const padded = (cell, at) => (at < labels ? cell.padEnd(widths[at]) : cell.padStart(widths[at]));
  return [header, rule, ...rows].map((row) => `| ${row.map(padded).join(' | ')} |`).join('\n');
}
