import { z } from 'zod';
import { SHORT_FORMS } from './fields.ts';
import { configSchema } from './schema.ts';

type JsonSchema = z.core.JSONSchema.BaseSchema;

/** For editors. It knows keys and types; rules that span several keys are checked when the config is loaded. */
export function configJsonSchema(): Record<string, unknown> {
  return { ...converted(configSchema), title: 'ntbench config' };
}

function converted(schema: z.ZodType): JsonSchema {
  return z.toJSONSchema(schema, {
    target: 'draft-7',
    io: 'input',
    unrepresentable: 'any',
    override({ zodSchema, jsonSchema }) {
      delete jsonSchema.properties?.sdkObject;
      const short = SHORT_FORMS.get(zodSchema);
      if (!short) return;
      const { $schema: _, ...shortForm } = converted(short);
      const longForm = { ...jsonSchema };
      for (const key of Object.keys(jsonSchema)) delete jsonSchema[key];
      jsonSchema.anyOf = [shortForm, longForm];
    },
  });
}
