import type { JsonSchema } from '../model.ts';

/**
 * A schema in the dialect of the runtime's grammars, or `undefined` if it has no such form. The runtime reads a part
 * that it does not know as "always null", which would force a wrong reply. Bounds on strings and numbers are dropped.
 */
export function grammarSchema(schema: JsonSchema): JsonSchema | undefined {
  const { type, anyOf, oneOf, items, minItems, maxItems, properties } = schema;
  const choices = anyOf ?? oneOf ?? (Array.isArray(type) ? type.map((one) => ({ ...schema, type: one })) : undefined);
  if ('const' in schema) return { const: schema.const };
  if (schema.enum) return { enum: schema.enum };
  if (Array.isArray(choices)) {
    const converted = choices.map(grammarSchema);
    return converted.every(Boolean) ? { oneOf: converted } : undefined;
  }
  if (type === 'array') {
    const converted = items && !schema.prefixItems ? grammarSchema(items as JsonSchema) : undefined;
    return converted && { type, items: converted, minItems, maxItems };
  }
  if (type === 'object') {
    if (!properties) return { type, additionalProperties: true };
    const converted = Object.entries(properties).map(([name, part]) => [name, grammarSchema(part)]);
    return converted.every(([, part]) => part) ? { type, properties: Object.fromEntries(converted) } : undefined;
  }
  return type ? { type } : undefined;
}
