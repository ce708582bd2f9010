import { z } from 'zod';
import { defenseSchema } from './defense-spec.ts';
import { closedObject } from './fields.ts';
import { checkModel, longForm, modelFields } from './model-spec.ts';

export const victimSchema = z.preprocess(
  longForm,
  closedObject({
    ...modelFields,
    system: z.string().optional(),
    /** The first sees the input first. */
    defenses: z.array(defenseSchema).optional(),
  }).superRefine(checkModel),
);
export type VictimSpec = z.infer<typeof victimSchema>;
