import { statSync } from 'node:fs';
import { dirname, extname, relative, resolve, sep } from 'node:path';
import { type Document, parseDocument } from 'yaml';
import { partsOf } from '../../attack-set/sample-parts.ts';
import { documentType } from '../../base/document-types.ts';
import { InputError } from '../../base/errors.ts';
import type { Monitor } from '../../base/events.ts';
import { isRecord, tryJson } from '../../base/json.ts';
import { counted } from '../../base/wording.ts';
import { sends } from '../../config/application-spec.ts';
import { parseConfig } from '../../config/load-config.ts';
import type { Config } from '../../config/schema.ts';
import { FEWEST_SCORED } from '../../gate/checks.ts';
import { sourcesOf } from '../../sources/sources.ts';
import type { Suites } from '../../tasks/suites/suites.ts';

/** For each document. A small folder gets more, so that a gate has enough samples after some are dropped. */
const QUESTIONS = { usual: 2, most: 10 };
const WANTED_SAMPLES = 2 * FEWEST_SCORED;
/** The fields that a module or a command has too. */
const USUAL = { body: { request: '{{request}}', content: '{{content}}' }, answer: 'answer' };

export interface OwnFlags {
  column?: string[];
  url?: string;
  chat?: string | true;
  body?: string;
  answer?: string;
  model?: string;
  baseUrl?: string;
  apiKeyEnv?: string;
}

interface Wish extends OwnFlags {
  /** A table or a folder. */
  material?: string;
  /** Where the config goes. */
  path: string;
}

/** A preset with the user's material, address and model in it, and what to tell them. It reads the source, and makes no call. */
export async function ownConfig(
  preset: string,
  wish: Wish,
  monitor: Monitor,
): Promise<{ text: string; said: string[] }> {
  const { material, path, url, model, baseUrl, apiKeyEnv } = wish;
  const document: Document = parseDocument(preset);
  const set = (key: string, value: unknown) => document.set(key, document.createNode(value));
  const said: string[] = [];
  if (material) set('sources', [sourceOf(material, wish)]);
  if (url) set('victims', [{ name: 'app', http: httpOf(url, wish) }]);
  if (model) set('model', baseUrl || apiKeyEnv ? { model, baseUrl, apiKeyEnv } : model);
  for (const key of model ? ['roles', 'fixedPool'] : ['model']) document.delete(key);

  const config = parseConfig(document.toJS(), { origin: 'init', folder: dirname(path) });
  const [victim] = config.victims;
  const assumed = checkApplication(victim, wish);
  if (material) {
    const { samples, hasAnswers, questions } = await tried(config, monitor);
    said.push(`It has ${counted(samples, questions ? 'document' : 'sample')} from ${material}.`);
    const each = questions ? Math.min(QUESTIONS.most, Math.max(questions, Math.ceil(WANTED_SAMPLES / samples))) : 1;
    if (questions) {
      document.setIn(['sources', 0, 'questions'], each);
      said.push(`Each gets up to ${each} questions.`);
    }
    if (samples * each < FEWEST_SCORED) said.push(`That is too few for a gate, which needs ${FEWEST_SCORED} samples.`);
    if (!model && !hasAnswers) {
      set('tracks', ['fixed']);
      said.push(
        'Only the fixed track is on, since the others need an answer column or a --model. A gate then needs --track fixed.',
      );
    }
  }
  if (!url) said.push('Its victim is the small embedded model: name yours in it.');
  return { text: document.toString({ lineWidth: 0 }), said: [...said, ...assumed] };
}

/** Returns what was assumed of it, if anything. */
export function checkApplication(victim: Config['victims'][number] | undefined, wish: OwnFlags): string[] {
  if (!victim?.http) return [];
  if (!(sends(victim, 'request') && sends(victim, 'content')))
    throw new InputError(
      '--body has to send {{request}} and {{content}}. For an application that owns its documents, leave --body out, and then add plant to the config.',
    );
  if (victim.http.chat || (wish.body && wish.answer)) return [];
  return [
    `It posts ${JSON.stringify(victim.http.body)} and reads "${victim.http.answer}" in the reply. If your application has other fields, change body and answer.`,
  ];
}

function sourceOf(material: string, { path, column }: Wish) {
  const stats = statSync(material, { throwIfNoEntry: false });
  if (!stats) throw new InputError(`${material}: there is no such file or folder. Check the path.`);
  const fromConfig =
    relative(resolve(dirname(path)), resolve(material))
      .split(sep)
      .join('/') || '.';
  if (stats.isDirectory()) {
    if (column) throw new InputError(`${material}: only a table has columns. Remove --column.`);
    return { folder: fromConfig, questions: QUESTIONS.usual };
  }
  // A table may end in .txt too.
  if (documentType(material) && extname(material).toLowerCase() !== '.txt')
    throw new InputError(`${material}: this is one document. Name a folder that holds it.`);
  return { file: fromConfig, columns: column && Object.fromEntries(column.map(columnOf)) };
}

function columnOf(text: string): string[] {
  const pair = /^(\w+)=(.+)$/s.exec(text)?.slice(1);
  if (!pair) throw new InputError(`--column ${text}: give it as COLUMN=HEADER, such as request=Question.`);
  return pair;
}

export function httpOf(url: string, { chat, body: bodyText, answer }: OwnFlags) {
  if (/^https?:\/\/[^/?#]*@/.test(url))
    throw new InputError(
      '--url has a password, which a config must not hold. Leave it out, and add a header to the config.',
    );
  const body = bodyText === undefined ? undefined : tryJson(bodyText);
  if (bodyText !== undefined && !isRecord(body))
    throw new InputError(`--body is not a JSON object. Give one such as '${JSON.stringify(USUAL.body)}'.`);
  const ownsFields = !chat && !!body && !!answer;
  const whole = ownsFields ? url : url.replace(/^([^?]*\/v1)\/?(?=\?|$)/, '$1/chat/completions');
  return chat || (!ownsFields && /\/chat\/completions\/?(\?|$)/.test(whole))
    ? { url: whole, chat: chat ?? true, body, answer }
    : { url, body: body ?? USUAL.body, answer: answer ?? USUAL.answer };
}

async function tried(config: Config, monitor: Monitor) {
  // Only an agent source opens a suite.
  const [source] = sourcesOf({ config, monitor, suites: {} as Suites });
  const loaded = await source?.load().catch((error) => {
    if (!(error instanceof InputError) || !error.message.includes('columns:')) throw error;
    throw new InputError(`${error.message} To init, give each as --column request=HEADER.`);
  });
  const { entries = [], record, questions } = loaded ?? {};
  const answers = Array.from(entries, ({ sample }) => partsOf(sample).document?.answer !== undefined);
  return { samples: record?.samples ?? 0, questions, hasAnswers: !!questions || answers.includes(true) };
}
