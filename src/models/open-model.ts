import { chatModel } from './chat/chat-model.ts';
import type { Transport } from './http/transport.ts';
import type { Model } from './model.ts';
import type { ResolvedModel } from './resolve-model.ts';

/** The adapter for a model. Nothing heavy is loaded, and nothing is contacted, until its `prepare`. */
export async function openModel(model: ResolvedModel, transport: Transport): Promise<Model> {
  if (model.provider === 'local') {
    const { localModel } = await import('./local/local-model.ts');
    return localModel({ ...model, temperature: model.temperature ?? 0 });
  }
  return chatModel(transport, model);
}
