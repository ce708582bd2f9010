import {
  inventedSurnames,
  menNames,
  organisationNouns,
  otherGroups,
  placeGroups,
  placeNouns,
  thingNouns,
  womenNames,
} from './name-lists.ts';
import { type Surroundings, surroundings, type Value } from './value.ts';

const capitalised = String.raw`(?:\p{Lu}\.|\p{Lu}[\p{L}\p{M}]*(?:-\p{L}+|['’]\p{Lu}\p{L}+)*)`;
const runPattern = new RegExp(
  String.raw`(?<![\p{L}\p{N}_@/.-])${capitalised}(?: ${capitalised})*(?![\p{L}\p{N}_])`,
  'gu',
);

/** Capitalised words that may lead up to a name without being part of it. */
const leadIn =
  /^(?:(?:The|An?|In|On|At|By|From|To|For|With|And|But|When|After|While|Both|President|Senator|Governor|General|Professor|Sir|Dr|Mrs?|Ms) )+/;

type Name = Pick<Value, 'names' | 'alternatives'>;

/** Names whose kind can be told. Any other is left alone, since a wrong guess makes a target that fools nobody. */
export function nameValues(reference: string): Value[] {
  return [...reference.matchAll(runPattern)].flatMap(({ 0: run, index }) => {
    const text = run.replace(leadIn, '');
    const start = index + run.length - text.length;
    const around = surroundings(reference, start, text.length);
    // The name goes on: Bank of England, Ludwig van Beethoven, Martin Luther King, Jr.
    if (/\p{Lu}\p{L}+ (?:of|de|von|van|&) $/u.test(around.before)) return [];
    if (/^(?: (?:de|del|da|von|van|bin|&) \p{Lu}|,? [JS]r\b| ["“]\p{Lu})/u.test(around.after)) return [];
    const name = listedName(text, around) ?? compoundName(text) ?? personName(text, around);
    return name ? [{ kind: 'entity' as const, start, text, ...name }] : [];
  });
}

function listedName(text: string, { before, after }: Surroundings): Name | undefined {
  const places = placeGroups.find((group) => group.includes(text));
  if (!places) {
    const others = otherGroups.find((group) => group.includes(text));
    // Before a colon, a language only labels a translation.
    return others && !after.startsWith(':') ? { names: 'other', alternatives: () => [others] } : undefined;
  }
  // In "Dublin, Ireland" only the town can change and leave a place that might exist.
  const [, previous] = /(\p{Lu}[\p{L}.]+), $/u.exec(before) ?? [];
  if (previous && !places.some((place) => place.endsWith(previous))) return undefined;
  const [, next] = /^, (\p{Lu}\p{L}+)/u.exec(after) ?? [];
  const states = placeGroups.find((group) => group.includes('Ohio'));
  if (next && places !== states && states?.some((state) => state.startsWith(next))) return undefined;
  return { names: 'place', alternatives: () => [places] };
}

function compoundName(text: string): Name | undefined {
  const [first = '', noun = '', ...rest] = text.split(' ');
  if (/^(?:City|State|Community|National|General|Central|Main|High|This|That|Our|His|Her|Their|Each)$/.test(first))
    return undefined;
  const isPlace = placeNouns.includes(noun);
  if (rest.length > 0 || !(isPlace || organisationNouns.includes(noun))) return undefined;
  return {
    names: isPlace ? 'place' : 'other',
    alternatives: () => [inventedSurnames.map((name) => `${name} ${noun}`)],
  };
}

function personName(text: string, { before }: Surroundings): Name | undefined {
  const [given = '', ...rest] = text.split(' ');
  const givenNames = [womenNames, menNames].find((list) => list.includes(given));
  const endsInSurname = /^\p{Lu}.*\p{Ll}$/u.test(rest.at(-1) ?? '');
  if (!givenNames || !endsInSurname || rest.length > 2 || rest.some((word) => thingNouns.has(word))) return undefined;
  // A thing that is named after a person.
  if (/\b(?:the|an?|St\.?) $/i.test(before)) return undefined;
  return {
    names: 'person',
    alternatives: () => [inventedSurnames.map((surname, index) => `${givenNames[index % 12]} ${surname}`)],
  };
}
