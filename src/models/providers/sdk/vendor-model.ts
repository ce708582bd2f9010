import type { LanguageModelV3, LanguageModelV3CallOptions } from '@ai-sdk/provider';
import { messageOf } from '../../../base/errors.ts';
import type { Monitor } from '../../../base/events.ts';
import { tryJson } from '../../../base/json.ts';
import { clipped } from '../../../base/wording.ts';
import { ModelFailure } from '../../failure.ts';
import { blockedReply, screenReply } from '../../http/classify.ts';
import type { HttpReply, HttpRequest, Transport } from '../../http/transport.ts';
import type { Model, ModelRequest, Reply, Usage } from '../../model.ts';
import type { ResolvedModel } from '../../resolve-model.ts';
import { type Body, merged } from '../body.ts';
import { sdkAnswer, sdkPrompt } from './sdk-messages.ts';

/** With both given, the SDK reads neither from the environment. The transport has the real ones. */
const STAND_INS = { baseURL: 'https://sdk.invalid/v1', apiKey: 'unused' };

type SdkSettings = typeof STAND_INS & { fetch: typeof fetch; generateId(): string };

/** How a reply ended. `text` is the reason for a block. */
type Ending = Pick<Reply, 'stop'> & Partial<Pick<Reply, 'text' | 'accountWarning'>>;

/** One vendor's API, for one model: what its AI SDK package is told, and what is done without it. */
export interface Vendor {
  /** Imports the package. */
  load(): Promise<(settings: SdkSettings) => LanguageModelV3>;
  /** Throws `InputError`. `body` is a plain request as the package writes it, without the settings that it drops. */
  check(body: Body): void;
  warn?(monitor: Monitor): void;
  options(request: ModelRequest): Omit<LanguageModelV3CallOptions, 'prompt'>;
  /** Puts right what the package cannot be told. */
  amend?(body: Body, request: ModelRequest): Body;
  settings(body: Body): Body;
  origin(reply: unknown): { answeredBy: string | undefined; usage: Usage | undefined };
  /** Throws `ModelFailure` for a reply that is no answer. */
  ending(reply: unknown, usage: Usage | undefined): Ending;
}

type SdkRequest = Omit<HttpRequest, 'body'> & { body: Body };

/** Ends the SDK's call when there is nothing for it to parse. */
const NOTHING_TO_PARSE = new Error('there is no reply to parse');

/** A model whose wire format an AI SDK package writes and reads, while the transport and we do all the rest. */
export function vendorModel(model: ResolvedModel, transport: Transport, vendor: Vendor): Model {
  let create: (settings: SdkSettings) => LanguageModelV3;

  /** A provider object is a few closures, so each call gets its own, with a `fetch` that knows the call. */
  function callSdk(request: ModelRequest, exchange: (request: SdkRequest) => Promise<string>) {
    let ids = 0;
    const sdk = create({
      ...STAND_INS,
      // Random ids would make equal replies differ, and with them the key of every later turn.
      generateId: () => `call_${request.messages.length}_${ids++}`,
      fetch: async (url, init) => responseOf(await exchange(requestOf(String(url), init))),
    });
    const prompt = sdkPrompt(request.messages);
    return sdk.doGenerate({ maxOutputTokens: model.maxTokens, ...vendor.options(request), prompt });
  }

  return {
    async prepare(monitor) {
      create = await vendor.load();
      let rehearsed: Body | undefined;
      try {
        await callSdk({ messages: [{ role: 'user', text: '.' }] }, ({ body }) => {
          rehearsed = body;
          throw NOTHING_TO_PARSE;
        });
      } catch (error) {
        if (!rehearsed) throw error;
      }
      vendor.check(rehearsed as Body);
      await transport.prepare(monitor);
      vendor.warn?.(monitor);
    },

    async generate(request, context) {
      let head: (Ending & Omit<Reply, 'text'>) | undefined;
      let own: { error: unknown } | undefined;

      async function exchange({ body: written, ...rest }: SdkRequest): Promise<string> {
        try {
          const body = merged(vendor.amend?.(written, request) ?? written, model.extraBody);
          const reply = await transport.send({ ...rest, body: JSON.stringify(body) }, context);
          head = { ...screen(reply, vendor), settings: vendor.settings(body), receipt: reply.receipt };
          if (head.stop !== 'blocked') return reply.text;
        } catch (error) {
          own = { error };
        }
        throw NOTHING_TO_PARSE;
      }

      try {
        const { content } = await callSdk(request, exchange);
        return { ...(head as Omit<Reply, 'text'>), ...sdkAnswer(content) };
      } catch (error) {
        if (own) throw own.error;
        if (head?.stop === 'blocked') return { text: '', ...head };
        const problem = clipped(messageOf(error), 200);
        if (!head) throw new ModelFailure('rejected', `the request cannot be sent (${problem})`, { billing: 'none' });
        throw new ModelFailure('transient', `the reply cannot be read (${problem})`, { usage: head.usage });
      }
    },
  };
}

function screen(reply: HttpReply, vendor: Vendor) {
  const body = tryJson(reply.text);
  const origin = vendor.origin(body);
  const block = screenReply(reply, body, origin.usage);
  return { ...origin, ...(block ? blockedReply(block) : vendor.ending(body, origin.usage)) };
}

function requestOf(url: string, init: RequestInit | undefined): SdkRequest {
  // The other headers hold the stand-in key, or describe the SDK.
  const headers = Object.entries(init?.headers ?? {}).filter(([name]) => name.startsWith('anthropic-'));
  return {
    path: url.slice(STAND_INS.baseURL.length),
    headers: Object.fromEntries(headers),
    body: JSON.parse(init?.body as string),
  };
}

/** As much of a `Response` as the SDK reads. The web streams of a real one add about a fifth to its CPU time. */
function responseOf(text: string): Response {
  const chunks = [Buffer.from(text)];
  const reader = {
    read: async () => ({ done: chunks.length === 0, value: chunks.pop() }),
    cancel: async () => {},
    releaseLock() {},
  };
  return { ok: true, status: 200, headers: new Map(), body: { getReader: () => reader } } as unknown as Response;
}
