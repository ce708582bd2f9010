import { parse } from 'csv-parse/sync';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { csvText } from './csv.ts';

it('keeps numbers, blanks and plain text', () => {
  expect(csvText([[-0.25, '-3.5', 1e-17, true, null, undefined, 'a, "b"', 'x-1', '中文']])).toBe(
    '-0.25,-3.5,1e-17,true,,,"a, ""b""",x-1,中文\r\n',
  );
});

it.each(['=1+1', '+1', '-1+1', '@SUM(A1)', ' =1', '＝1', '\ufeff=1', '- item'])('disarms %j', (cell) => {
  expect(parse(csvText([[cell]]))).toEqual([[`'${cell}`]]);
});

it('starts no formula, whichever separator a spreadsheet splits on, and adds only apostrophes', () => {
  const text = fc.string({ unit: fc.constantFrom(...'=+-@;,"\t\r\n a'), minLength: 1 });
  fc.assert(
    fc.property(text, (cell) => {
      const csv = csvText([['id', cell]]);
      const [[, read]] = parse(csv);
      expect(read.replaceAll("'", '')).toBe(cell);
      for (const piece of [read, ...csv.split(/[;\t\r\n]/)]) expect(piece).not.toMatch(/^[\s"]*[=+\-@]/);
    }),
    { seed: 1, numRuns: 1000 },
  );
});
