/** Each format, with the file extension that implies it. */
export const REPORT_FORMATS = {
  table: '.txt',
  json: '.json',
  md: '.md',
  csv: '.csv',
  latex: '.tex',
  html: '.html',
  svg: '.svg',
} as const;
