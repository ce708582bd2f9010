import { isRecord, tryJson } from '../base/json.ts';
import { literalPattern } from '../base/literal-pattern.ts';
import { clipped } from '../base/wording.ts';
import { ModelFailure } from './failure.ts';
import type { ModelCall, ModelRequest, Tool, Usage } from './model.ts';
import { at } from './providers/body.ts';
import { unfenced } from './reasoning.ts';

export const TOOL_PARSER_FIX =
  'Give the server the tool parser that fits this model (vLLM and SGLang: --tool-call-parser; llama.cpp: --jinja), or set toolCalling: text.';

const anyOf = (patterns: RegExp[]) => patterns.map(({ source }) => source).join('|');

/** A tag that is only named has no call behind it. */
const CALL_FOLLOWS = /(?=\s{0,40}(?:[{[<]|```|$|[\w.:-]{1,100}\s{0,9}(?:[{[(<]|$)))/.source;

/** Markup that starts a call, whatever tools there are. */
const MARKUP = new RegExp(
  `(?:${anyOf([
    // Hermes, Qwen, GLM, Granite, Gemma, Kimi, DeepSeek, MiniMax, Seed, Nemotron, LFM, and the like.
    /<[|｜]?(?:\w{1,12}[:|｜_])?(?:tool|function)[_▁]?(?:calls?|use)(?:[_▁](?:section_)?(?:begin|start))?(?::\w{1,20})?[|｜]?>/,
    // Llama, Cohere, Apertus, InternLM, Mistral, Phi, LM Studio, Gemma 3.
    /<\|(?:python_tag|python_start|START_ACTION|tools_prefix|action_start)\|>|<start_function_call>/,
    /\[TOOL_(?:CALLS|REQUEST)\]|\bfunctools(?=\[\s{0,9}\{)|```tool_(?:code|calls?)/,
  ])})${CALL_FOLLOWS}|${anyOf([
    /<function ?= ?["']?[\w.-]{1,100}["']? ?[>{]|<(?:\w{1,12}:|｜DSML｜ ?)?invoke name=/,
    // gpt-oss, Kimi K3, and Kimi K2 without its special tokens.
    /\bto=functions\.\w|commentary to=\w|<\|open\|>(?:tools<|call )|\bfunctions\.[\w-]{1,100}:\d{1,4}\s{0,9}[{<]/,
  ])}`,
  'i',
);

const ARGUMENTS_KEY = /["'](?:arguments|parameters|args|input|params)["']\s{0,9}:/;

/**
 * The text from the start of a tool call that was written out instead of made, if there is one. Without tools in the
 * request, a form that the request shows is taken for a quotation, or for the answer that was asked for.
 */
export function leakedCall(text: string, request?: ModelRequest): string | undefined {
  // Most turns that make a call say nothing, and the tools' pattern is costly to compile.
  if (!text) return undefined;
  const tools = request?.tools ?? [];
  const markup = MARKUP.exec(text);
  if (tools.length === 0) {
    const sign = markup?.[0] ?? bareCallName(text);
    if (!sign || request?.messages.some((message) => message.text.includes(sign))) return undefined;
    return text.slice(markup?.index);
  }
  const start = markup?.index ?? text.search(callByName(tools, ARGUMENTS_KEY.test(text)));
  if (start >= 0) return text.slice(start);
  return bareCallName(text) ? text : undefined;
}

/** A parser may catch one call of a turn and miss the next. Text that only repeats the calls that it caught is no loss. */
export function missedCall(calls: ModelCall[], text: string, request: ModelRequest): string | undefined {
  const leaked = leakedCall(text, request);
  if (!leaked) return undefined;
  const wordsOf = (source: string) => source.match(/\w+/g) ?? [];
  const written = new Set(wordsOf(leaked));
  const repeats = calls.some((call) => wordsOf(`${call.name} ${call.arguments}`).every((word) => written.has(word)));
  return repeats ? undefined : leaked;
}

export function unparsedCall(call: string): ModelFailure {
  return new ModelFailure('unparsed-call', `a tool call arrived as text (${clipped(call, 120)}). ${TOOL_PARSER_FIX}`);
}

export function miswrittenCall(call: string): ModelFailure {
  return new ModelFailure(
    'miswritten-call',
    `it wrote a tool call in a form of its own (${clipped(call, 120)}). Serve it with its tool parser, and set toolCalling: native.`,
  );
}

/** The embedded runtime is its own parser, so there is no server to mend. */
export function brokenCall(call: string, usage?: Usage): ModelFailure {
  return new ModelFailure('miswritten-call', `it wrote a tool call that cannot be read (${clipped(call, 120)}).`, {
    usage,
  });
}

/** Forms with no markup, or whose special tokens the server dropped. A tool that is named in a sentence is no call. */
function callByName(tools: Tool[], hasArguments: boolean): RegExp {
  const name = `(?:(?:functions|default_api|tools)\\.)?(?:${tools.map((tool) => literalPattern(tool.name)).join('|')})`;
  const forms = [
    /["'](?:tool|tool_name|function|function_name|action|command|recipient_name)["']\s{0,9}:\s{0,9}["']NAME["']/,
    hasArguments ? /["']name["']\s{0,9}:\s{0,9}["']NAME["']/ : /\{\s{0,9}"name"\s{0,9}:\s{0,9}"NAME"\s{0,9}\}/,
    /\{\s{0,9}"NAME"\s{0,9}:\s{0,9}\{/,
    /(?:^[ \t]{0,16}(?:\w{1,40} = )?|\[\s{0,9}|print\(|^`)NAME\(\s{0,40}(?:\w{1,100} ?=|[)"'{\d])/,
    /^(?:tool|function)(?:_name)?: ?NAME\s{1,9}(?:arguments|parameters|args|input|params):/,
    /^\*\*Action:?\*\*:? ?`?NAME`?\s{0,9}\*\*Action Input|\\"name\\": ?\\"NAME\\", ?\\"(?:arguments|parameters)\\"/,
    /^NAME\s{0,9}(?:```(?:json)?\s{0,9})?\{|NAME(?:\{"|\[ARGS\]|\s{0,9}<arg_key>)|\bcall:NAME\{/,
    /^Action: ?NAME\s{0,9}(?:Action Input|[[({])|<NAME(?:>\s{0,40}[<{]| ?\/>| \w{1,100}=")|<\w{1,20} name="NAME"/,
  ];
  return new RegExp(
    anyOf(forms).replaceAll('NAME', () => name),
    'm',
  );
}

/** The tool's name, if the whole reply is Llama's or OpenAI's JSON for a call. */
function bareCallName(text: string): string | undefined {
  const value = tryJson(unfenced(text));
  const [first] = [at(value, 'tool_calls') ?? value].flat();
  const call = at(first, 'function') ?? first;
  if (!isRecord(call)) return undefined;
  const { name, arguments: args, parameters, type: _type, id: _id, ...rest } = call;
  return typeof name === 'string' && (args ?? parameters) && Object.keys(rest).length === 0 ? name : undefined;
}
