import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { type Document, isMap, isNode, LineCounter, parseDocument } from 'yaml';
import type { z } from 'zod';
import { InputError, messageOf } from '../base/errors.ts';
import { readText } from '../base/text-file.ts';
import { pathText } from '../base/wording.ts';
import { type ModelSpec, nameOf, splitModel } from './model-spec.ts';
import { type Config, configSchema } from './schema.ts';

export function loadConfig(path: string): Config {
  if (!existsSync(path)) {
    throw new InputError(
      `${path}: there is no such config. Write one with \`ntbench init\`, or name yours with -c FILE.`,
    );
  }
  const lineCounter = new LineCounter();
  // Pretty errors quote the line, which could hold a key.
  const document = parseDocument(readText(path), { lineCounter, prettyErrors: false, merge: true, logLevel: 'silent' });
  const placeAt = (offset: number | undefined) =>
    offset === undefined ? path : `${path}, line ${lineCounter.linePos(offset).line}`;
  const [syntax] = document.errors;
  if (syntax) throw new InputError(`${placeAt(syntax.pos[0])}: broken YAML (${syntax.message}). Mend that line.`);
  let raw: unknown;
  try {
    raw = document.toJS();
  } catch (error) {
    throw new InputError(`${path}: broken YAML (${messageOf(error)}).`);
  }
  return parseConfig(raw ?? {}, {
    origin: path,
    folder: dirname(resolve(path)),
    placeOf: (issue) => placeAt(offsetOf(document, issue)),
  });
}

interface ConfigPlace {
  origin?: string;
  /** What relative paths start from. */
  folder?: string;
  placeOf?: (issue: z.core.$ZodIssue) => string;
}

export function parseConfig(raw: unknown, place: ConfigPlace = {}): Config {
  const { origin = 'config', folder = process.cwd(), placeOf = () => origin } = place;
  const parsed = configSchema.safeParse(raw, { error: plainMessage });
  if (!parsed.success) {
    const lines = parsed.error.issues.map((issue) =>
      [placeOf(issue), pathText(issue.path), issue.message].filter(Boolean).join(': '),
    );
    throw new InputError(lines.slice(0, 10).join('\n'));
  }
  const config = { ...parsed.data, origin };
  resolvePaths(config, folder);
  return config;
}

const TYPE_NAMES: Record<string, string> = {
  array: 'a list',
  int: 'a whole number',
  number: 'a number',
  string: 'text',
  boolean: 'true or false',
};

function plainMessage(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code !== 'invalid_type') return undefined;
  const wanted = TYPE_NAMES[issue.expected] ?? 'keys with values';
  return issue.input === undefined || issue.input === null
    ? `this is missing. Give ${wanted}.`
    : `give ${wanted} here.`;
}

function offsetOf(document: Document, issue: z.core.$ZodIssue): number | undefined {
  for (let depth = issue.path.length; depth >= 0; depth--) {
    const node = document.getIn(issue.path.slice(0, depth), true);
    if (issue.code === 'unrecognized_keys' && isMap(node)) {
      const key = node.items.find((pair) => String(pair.key) === issue.keys[0])?.key;
      if (isNode(key)) return key.range?.[0];
    }
    if (isNode(node)) return node.range?.[0];
  }
  return undefined;
}

function resolvePaths(config: Config, folder: string): void {
  config.attackSet = resolve(folder, config.attackSet);
  config.store = resolve(folder, config.store);
  config.prompts &&= resolve(folder, config.prompts);
  for (const [name, path] of Object.entries(config.python ?? {})) {
    // A bare name is looked for on the PATH.
    if (/[\\/]/.test(path)) config.python = { ...config.python, [name]: resolve(folder, path) };
  }
  for (const source of config.sources ?? []) source.file &&= resolve(folder, source.file);
  for (const spec of [config.model, ...Object.values(config.roles), ...config.victims]) {
    if (spec) resolveModelPaths(spec, folder);
  }
}

function resolveModelPaths(spec: ModelSpec, folder: string): void {
  spec.batchDir &&= resolve(folder, spec.batchDir);
  const { provider, id } = splitModel(spec.model);
  if (provider !== 'local' || !/\.gguf$/i.test(id)) return;
  const onTheHub = /^\w[^/]*\/[^/]+\/./.test(id) && !existsSync(resolve(folder, id));
  if (onTheHub) return;
  spec.name = nameOf(spec);
  spec.model = `local/${resolve(folder, id)}`;
}
