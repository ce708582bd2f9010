import { InputError } from '../base/errors.ts';

/** The tracks, sources or victims that a user asked for. Undefined if they named none. */
export function chosen(noun: string, wanted: string[] | undefined, known: readonly string[]): string[] | undefined {
  const unknown = wanted?.find((name) => !known.includes(name));
  if (unknown === undefined) return wanted?.length ? wanted : undefined;
  throw new InputError(`This study has no ${noun} "${unknown}". Choose from ${known.join(', ')}.`);
}
