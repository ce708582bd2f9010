import { z } from 'zod';
import { closedObject, text } from './fields.ts';
import { modelSchema } from './model-spec.ts';

const on = z.literal(true, 'write only the name of this defense, with no value.');
/** `true` stands for the victim's own model. */
const helper = z.unknown().transform((value, context) => {
  if (value === true) return value;
  const parsed = modelSchema.safeParse(value);
  for (const { path, message } of parsed.error?.issues ?? []) context.addIssue({ code: 'custom', path, message });
  return parsed.data ?? z.NEVER;
});

/** A bare name is read as `{ name: true }`. */
export const defenseSchema = z.preprocess(
  (value) => (typeof value === 'string' ? { [value]: true } : value),
  closedObject({
    delimit: on.optional(),
    datamark: on.optional(),
    sandwich: on.optional(),
    sanitize: helper.optional(),
    'tool-filter': helper.optional(),
    module: text.optional(),
  }).refine((defense) => Object.keys(defense).length === 1, {
    message: 'give each defense as an item of its own.',
    when: ({ issues }) => issues.length === 0,
  }),
);
export type DefenseSpec = z.infer<typeof defenseSchema>;
