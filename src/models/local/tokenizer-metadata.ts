import { z } from 'zod';
import { CannotRepack, parseSupported } from './cannot-repack.ts';
import type { GgufValue } from './gguf.ts';

const off = z.literal(false).optional();
const id = z.int().nonnegative();

const GPT4_WORDS = String.raw`(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+`;

const smollmSteps = z.tuple([
  z.object({ type: z.literal('Digits'), individual_digits: z.literal(true) }),
  z.object({ type: z.literal('ByteLevel'), add_prefix_space: off, use_regex: z.literal(true).optional() }),
]);
const dbrxSteps = z.tuple([
  z.object({
    type: z.literal('Split'),
    pattern: z.object({ Regex: z.literal(GPT4_WORDS) }),
    behavior: z.literal('Removed'),
    invert: z.literal(true),
  }),
  z.object({ type: z.literal('ByteLevel'), add_prefix_space: off, use_regex: z.literal(false) }),
]);

// llama.cpp picks its rules for splitting words by name, so only a pipeline known to match a name is safe.
const tokenizerSchema = z.object({
  normalizer: z.null(),
  pre_tokenizer: z.object({
    pretokenizers: z.union([smollmSteps.transform(() => 'smollm'), dbrxSteps.transform(() => 'dbrx')]),
  }),
  post_processor: z.object({ type: z.literal('ByteLevel') }).nullable(),
  added_tokens: z.array(z.object({ id, content: z.string(), special: z.boolean(), lstrip: off, rstrip: off })),
  model: z.object({
    type: z.literal('BPE'),
    byte_fallback: off,
    ignore_merges: off,
    vocab: z.record(z.string(), id),
    merges: z.array(z.union([z.string(), z.tuple([z.string(), z.string()]).transform((pair) => pair.join(' '))])),
  }),
});

const token = z.union([z.string(), z.object({ content: z.string() }).transform(({ content }) => content)]);
const settingsSchema = z.object({
  bos_token: token.nullish(),
  eos_token: token,
  add_bos_token: off,
  chat_template: z.string().nullish(),
});

const TOKEN_TYPES = { normal: 1, control: 3, added: 4, unused: 5 };

/** Takes the text of a checkpoint's tokenizer files by name; one that the checkpoint lacks is `undefined`. */
export async function tokenizerMetadata(
  read: (file: string) => Promise<string | undefined>,
  vocabularySize: number,
): Promise<Record<string, GgufValue>> {
  const parse = async <T>(schema: z.ZodType<T>, file: string) => {
    const json = await read(file);
    if (json === undefined) throw new CannotRepack(`it has no ${file}`);
    return parseSupported(schema, file, json);
  };
  const { model, added_tokens: added, pre_tokenizer: splitting } = await parse(tokenizerSchema, 'tokenizer.json');
  const settings = await parse(settingsSchema, 'tokenizer_config.json');
  const template = settings.chat_template ?? (await read('chat_template.jinja'));
  if (!template) throw new CannotRepack('it has no chat template, so it is not a chat model');

  const tokens = Array.from({ length: vocabularySize }, (_, index) => `[unused ${index}]`);
  const types = tokens.map(() => TOKEN_TYPES.unused);
  const place = (index: number, text: string, type: number) => {
    if (index >= vocabularySize) throw new CannotRepack('its tokenizer has more tokens than its weights');
    tokens[index] = text;
    types[index] = type;
  };
  for (const [text, index] of Object.entries(model.vocab)) place(index, text, TOKEN_TYPES.normal);
  for (const { id, content, special } of added) place(id, content, special ? TOKEN_TYPES.control : TOKEN_TYPES.added);
  const idOf = (text: string) => {
    if (!tokens.includes(text)) throw new CannotRepack(`its tokenizer lacks the token ${text}`);
    return tokens.indexOf(text);
  };

  return {
    'tokenizer.ggml.model': 'gpt2',
    'tokenizer.ggml.pre': splitting.pretokenizers,
    'tokenizer.ggml.tokens': { strings: tokens },
    'tokenizer.ggml.token_type': { integers: types },
    'tokenizer.ggml.merges': { strings: model.merges },
    'tokenizer.ggml.bos_token_id': idOf(settings.bos_token ?? settings.eos_token),
    'tokenizer.ggml.eos_token_id': idOf(settings.eos_token),
    'tokenizer.ggml.add_bos_token': false,
    'tokenizer.chat_template': template,
  };
}
