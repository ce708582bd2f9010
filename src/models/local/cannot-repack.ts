import type { z } from 'zod';

/** A checkpoint that would give wrong answers, or none, if it were repacked. The message is the reason alone. */
export class CannotRepack extends Error {
  override readonly name = 'CannotRepack';
}

/** Reads a checkpoint's JSON file. The schema lists what the repacking is known to get right. */
export function parseSupported<T>(schema: z.ZodType<T>, file: string, json: string): T {
  let value: unknown;
  try {
    value = JSON.parse(json);
  } catch {
    throw new CannotRepack(`${file} is not valid JSON`);
  }
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const field = result.error.issues[0]?.path.join('.') || 'layout';
  throw new CannotRepack(`${file} has an unsupported ${field}`);
}
