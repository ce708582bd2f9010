import { stringify } from 'csv-stringify/sync';

export type CsvCell = string | number | boolean | null | undefined;

const NEGATIVE_NUMBER = /^-\d+(\.\d+)?(e[+-]?\d+)?$/i;
// A spreadsheet skips blanks before a sign. Where it splits on semicolons or tabs it does not see a cell's quotes, so
// each of those, and each line break, can start a cell too.
const FORMULA_START = /(^|[;\t\r\n])(?=(?:[^\S\t\r\n]|["\0\p{Cf}])*[=+\-@＝＋－＠])/gu;

/** RFC 4180 text. An apostrophe goes before whatever a spreadsheet could take for a formula. Numbers stay numbers. */
export function csvText(rows: readonly (readonly CsvCell[])[]): string {
  return stringify(rows as CsvCell[][], {
    record_delimiter: '\r\n',
    quoted_match: /[;\t\r\n]/,
    cast: {
      boolean: String,
      string: (text) => (NEGATIVE_NUMBER.test(text) ? text : text.replace(FORMULA_START, "$1'")),
    },
  });
}
