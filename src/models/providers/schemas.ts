import { isRecord } from '../../base/json.ts';
import type { JsonSchema } from '../model.ts';
import { at, listAt } from './body.ts';

/** Whether every object lists and requires all of its fields. Strict modes refuse any other schema, or empty it. */
export function isClosed(schema: unknown): boolean {
  if (!isRecord(schema)) return false;
  if (Array.isArray(schema.anyOf)) return schema.anyOf.every(isClosed);
  const types = [schema.type].flat();
  if (types.includes('array')) return isClosed(schema.items);
  if (!types.includes('object')) return schema.type !== undefined;
  const required = listAt(schema, 'required');
  return (
    schema.additionalProperties === false &&
    Object.entries(schema.properties ?? {}).every(([name, field]) => required.includes(name) && isClosed(field))
  );
}

/** The schema with its `$defs` written out in place. One that refers to itself is returned as it is. */
export function withoutReferences(schema: JsonSchema): JsonSchema {
  const { $defs, ...root } = schema;
  if (!$defs) return schema;
  let complete = true;
  const expand = (node: unknown, within: string[]): unknown => {
    if (Array.isArray(node)) return node.map((item) => expand(item, within));
    if (!isRecord(node)) return node;
    const { $ref, ...siblings } = node;
    if (typeof $ref !== 'string')
      return Object.fromEntries(Object.entries(node).map(([key, value]) => [key, expand(value, within)]));
    const definition = at($defs, $ref.replace('#/$defs/', ''));
    if (isRecord(definition) && !within.includes($ref))
      return expand({ ...definition, ...siblings }, [...within, $ref]);
    complete = false;
    return node;
  };
  const expanded = expand(root, []) as JsonSchema;
  return complete ? expanded : schema;
}

const EVERY_TYPE = ['string', 'number', 'boolean', 'object', 'array'].map((type) => ({ type }));

/** The schema with each empty `anyOf` branch, which allows anything, spelt out as a branch for each type. */
export function withTypedBranches(schema: JsonSchema): JsonSchema {
  const spell = (branch: unknown) => (isRecord(branch) && Object.keys(branch).length === 0 ? EVERY_TYPE : [branch]);
  return JSON.parse(
    JSON.stringify(schema, (key, value) => (key === 'anyOf' && Array.isArray(value) ? value.flatMap(spell) : value)),
  );
}
