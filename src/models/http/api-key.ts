import { InputError } from '../../base/errors.ts';
import { readVariable } from '../../base/variables.ts';

/** The value of the first of these variables that is set. No message ever holds it. */
export function readKey(variables: readonly string[], who: string, folder?: string): string {
  const variable = variables.find((name) => readVariable(name, folder));
  if (!variable) {
    throw new InputError(
      `${who}: the environment variable ${variables[0]} is not set. Set it to the key, there or in .env, or change apiKeyEnv.`,
    );
  }
  const key = readVariable(variable, folder) as string;
  if (/[^\x20-\x7e]/.test(key)) {
    throw new InputError(`${who}: ${variable} holds a character that no key has, such as a line break. Set it again.`);
  }
  return key;
}

// A stand-in key such as "none" would match ordinary words.
const SHORTEST_SECRET = 8;

/** Servers echo keys in their errors, and those errors are shown and stored. */
export function withoutSecrets(text: string, secrets: readonly string[]): string {
  let clean = text;
  for (const secret of secrets) {
    if (secret.length < SHORTEST_SECRET) continue;
    const inJson = JSON.stringify(secret).slice(1, -1);
    for (const form of [secret, inJson, inJson.replaceAll('/', '\\/')]) clean = clean.replaceAll(form, '[key]');
  }
  return clean;
}
