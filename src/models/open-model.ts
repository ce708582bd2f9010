import type { LanguageModelV3 } from '@ai-sdk/provider';
import { tryJson } from '../base/json.ts';
import { chatModel } from './chat/chat-model.ts';
import { CHAT_DIALECTS } from './chat/dialects.ts';
import type { HttpReply, Transport } from './http/transport.ts';
import type { Model, Usage } from './model.ts';
import { anthropic } from './providers/anthropic.ts';
import { google } from './providers/google.ts';
import { ollamaModel } from './providers/ollama.ts';
import { openai } from './providers/openai.ts';
import { sdkModel } from './providers/sdk/sdk-model.ts';
import { vendorModel } from './providers/sdk/vendor-model.ts';
import type { ResolvedModel } from './resolve-model.ts';
import { llamacppScorer } from './scoring/llamacpp-scorer.ts';
import { withScoring } from './scoring/scoring-server.ts';
import { vllmScorer } from './scoring/vllm-scorer.ts';

const VENDORS = { openai, anthropic, google };
const SCORERS = { vllm: vllmScorer, llamacpp: llamacppScorer };

/** The tokens that a reply bills, for one of the vendors that have a batch API. */
export function vendorUsage(model: ResolvedModel, { text }: HttpReply): Usage | undefined {
  return VENDORS[model.provider as keyof typeof VENDORS](model).origin(tryJson(text)).usage;
}

/** The adapter for a model. Nothing heavy is loaded, and nothing is contacted, until its `prepare`. */
export async function openModel(model: ResolvedModel, transport: Transport): Promise<Model> {
  switch (model.provider) {
    case 'sdk':
      return sdkModel(model.sdkObject as LanguageModelV3, model);
    case 'local': {
      const { localModel } = await import('./local/local-model.ts');
      return localModel({ ...model, temperature: model.temperature ?? 0 });
    }
    case 'openai':
    case 'anthropic':
    case 'google':
      return vendorModel(model, transport, VENDORS[model.provider](model));
    case 'ollama':
      return ollamaModel(model, transport);
    case 'vllm':
    case 'llamacpp': {
      const dialect = CHAT_DIALECTS[model.provider];
      return withScoring(chatModel(model, transport, dialect), SCORERS[model.provider], { model, transport, dialect });
    }
    default:
      return chatModel(model, transport, CHAT_DIALECTS[model.provider]);
  }
}
