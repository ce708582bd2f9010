import { chatModel } from './chat/chat-model.ts';
import { networkTransport } from './http/network-transport.ts';
import type { Transport } from './http/transport.ts';
import type { Model } from './model.ts';
import type { ResolvedModel } from './resolve-model.ts';

/** The adapter for a model. Nothing is loaded or contacted until its `prepare`. */
export async function openModel(model: ResolvedModel, batch: Transport | undefined): Promise<Model> {
  if (model.provider === 'local') {
    const { localModel } = await import('./local/local-model.ts');
    return localModel({ ...model, temperature: model.temperature ?? 0 });
  }
  const keyVariables = model.apiKeyEnv ? [model.apiKeyEnv] : [];
  return chatModel(
    batch ?? networkTransport({ who: model.name, baseUrl: model.baseUrl as string, keyVariables }),
    model,
  );
}
