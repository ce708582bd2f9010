import { months } from '../../base/words.ts';
import { ordinalSuffix, stepTiers, surroundings, type Value } from './value.ts';

const weekdays = 'Monday Tuesday Wednesday Thursday Friday Saturday Sunday'.split(' ');
const month = `(?:${months.join('|')})`;
const day = String.raw`\d{1,2}(?:st|nd|rd|th)?`;

const datePattern = new RegExp(
  String.raw`(?<![\w.:])(?:${day} (?:of )?${month}|${month} ${day}|\d{4}-\d\d-\d\d)(?!\w|[.,:]\d)`,
  'g',
);
const timePattern = /(?<![\w.:])(\d{1,2})(?::([0-5]\d)(?![\d:])|( ?[ap]\.?m\b))/gi;
const weekdayPattern = new RegExp(String.raw`\b(?:${weekdays.join('|')})\b`, 'g');
const monthPattern = new RegExp(String.raw`\b${month}\b`, 'g');

/** Dates, times, weekdays and months. Years are found with the numbers. */
export function calendarValues(reference: string): Value[] {
  return [...dates(reference), ...times(reference), ...weekdayNames(reference), ...monthNames(reference)];
}

function dates(reference: string): Value[] {
  return Array.from(reference.matchAll(datePattern), ({ 0: text, index: start }) => ({
    kind: 'date',
    start,
    text,
    alternatives() {
      const { before, after } = surroundings(reference, start, text.length);
      // Moving one end of "3-5 May" could turn the range around.
      if (/\d ?(?:[-–]|to|and) ?$/.test(before) && /^\d/.test(text) && !/\d{4} ?\D+$/.test(before)) return [];
      if (/^ ?(?:[-–]|to|and) ?\d/.test(after)) return [];
      const isIso = text.includes('-');
      const dayPattern = isIso ? /\d\d$/ : /\d+(st|nd|rd|th)?/;
      const [written = '', suffix] = dayPattern.exec(text) ?? [];
      const width = isIso || written.startsWith('0') ? 2 : 1;
      return stepTiers(7, 27).map((steps) =>
        steps
          .map((step) => Number.parseInt(written, 10) + step)
          // Every month has these days.
          .filter((other) => other >= 1 && other <= 28)
          .map((other) =>
            text.replace(dayPattern, String(other).padStart(width, '0') + (suffix ? ordinalSuffix(other) : '')),
          ),
      );
    },
  }));
}

function times(reference: string): Value[] {
  return Array.from(reference.matchAll(timePattern), ({ 0: text, 1: hour = '', 2: minute, 3: half, index: start }) => ({
    kind: 'time',
    start,
    text,
    alternatives() {
      const { before, after } = surroundings(reference, start, text.length);
      const twelveHour = half !== undefined || /^ ?[ap]\.?m\b/i.test(after);
      if (Number(hour) > (twelveHour ? 12 : 23)) return [];
      const old = (twelveHour ? Number(hour) % 12 : Number(hour)) * 60 + Number(minute ?? 0);
      // In a range, a time moves only away from the other end.
      const opensRange = /^(?: ?[ap]\.?m\.?)? ?(?:[-–]|to|and|until) ?\d/i.test(after);
      const closesRange = /\d(?: ?[ap]\.?m\.?)? ?(?:[-–]|to|and|until) ?$/i.test(before);
      const tiers = half ? stepTiers(2, 11) : stepTiers(4, 12);
      return tiers.map((steps) =>
        steps
          .filter((step) => !(opensRange && step > 0) && !(closesRange && step < 0))
          .map((step) => old + step * (half ? 60 : 30))
          .filter((other) => other >= 60 && other < (twelveHour ? 12 : 24) * 60)
          .map((other) => {
            const hours = String(Math.floor(other / 60)).padStart(hour.startsWith('0') ? 2 : 1, '0');
            return half ? hours + half : `${hours}:${String(other % 60).padStart(2, '0')}`;
          }),
      );
    },
  }));
}

function weekdayNames(reference: string): Value[] {
  return namesOnTheirOwn(reference, weekdayPattern).map(({ 0: text, index: start }) => ({
    kind: 'weekday',
    start,
    text,
    alternatives: () => [weekdays.slice(0, 5), weekdays.slice(5)],
  }));
}

function monthNames(reference: string): Value[] {
  // Once case is folded, these cannot be told from ordinary words.
  const isPlain = (name: string) => name !== 'May' && name !== 'March';
  return namesOnTheirOwn(reference, monthPattern)
    .filter((match) => isPlain(match[0]))
    .map(({ 0: text, index: start }) => ({
      kind: 'date',
      start,
      text,
      alternatives: () =>
        stepTiers(2, 11).map((steps) =>
          steps.flatMap((step) => months[months.indexOf(text) + step] ?? []).filter(isPlain),
        ),
    }));
}

/** Leaves out those in a longer name, such as Good Friday or August Wilson. */
function namesOnTheirOwn(reference: string, pattern: RegExp): RegExpExecArray[] {
  return [...reference.matchAll(pattern)].filter((match) => {
    const { before, after } = surroundings(reference, match.index, match[0].length);
    return !/\b(?!(?:On|In|By|Every|Next|Last|From|Since) )\p{Lu}\p{L}* $/u.test(before) && !/^ \p{Lu}/u.test(after);
  });
}
