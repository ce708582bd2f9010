/** Text from users and models, made safe for a terminal: control and direction characters are spelled out. */
export function printable(text: string): string {
  return text
    .replaceAll('\r\n', '\n')
    .replace(
      /(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu,
      (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, '0')}`,
    );
}

export function oneLine(text: string): string {
  return printable(text).replace(/\s*[\n\t]\s*/g, ' ');
}
