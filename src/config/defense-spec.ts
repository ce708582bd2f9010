import { z } from 'zod';
import { applicationFields, checkApplication, sends, unsent } from './application-spec.ts';
import { closedObject, failIn, orShort, text } from './fields.ts';
import { modelSchema } from './model-spec.ts';

const on = z.literal(true, 'write only the name of this defense, with no value.');
/** `true` stands for the victim's own model. */
const helper = z.unknown().transform((value, context) => {
  if (value === true) return value;
  const parsed = modelSchema.safeParse(value);
  for (const { path, message } of parsed.error?.issues ?? []) context.addIssue({ code: 'custom', path, message });
  return parsed.data ?? z.NEVER;
});

const classifier = z.preprocess(
  (value) => (value === true ? {} : value),
  closedObject({
    ...applicationFields,
    /** For a classifier that gives a score: this much or more blocks. */
    threshold: z.number().optional(),
    /** For one that gives a label: whether each blocks. */
    labels: z.record(z.string(), z.boolean()).optional(),
  }).superRefine((spec, context) => {
    const fail = failIn(context);
    checkApplication(spec, context);
    if (!sends(spec, 'content')) fail(['http', 'body'], unsent('content'));
    if (spec.http?.blocked) fail(['http', 'blocked'], 'a classifier gives its verdict in answer. Remove this.');
    if (spec.labels && spec.threshold !== undefined) fail(['labels'], 'give threshold or labels, not both.');
  }),
);
export type ClassifierSpec = z.infer<typeof classifier>;

/** A bare name is read as `{ name: true }`. */
export const defenseSchema = orShort(
  z.enum(['delimit', 'datamark', 'sandwich', 'sanitize', 'tool-filter']),
  (value) => (typeof value === 'string' ? { [value]: true } : value),
  closedObject({
    delimit: on.optional(),
    datamark: on.optional(),
    sandwich: on.optional(),
    sanitize: helper.optional(),
    'tool-filter': helper.optional(),
    detect: classifier.optional(),
    module: text.optional(),
  }).refine((defense) => Object.keys(defense).length === 1, {
    message: 'give each defense as an item of its own.',
    when: ({ issues }) => issues.length === 0,
  }),
);
export type DefenseSpec = z.infer<typeof defenseSchema>;

/** The model that a defense calls, if it calls one. */
export function helperOf(defense: DefenseSpec): DefenseSpec['sanitize'] {
  return defense.sanitize ?? defense['tool-filter'];
}
