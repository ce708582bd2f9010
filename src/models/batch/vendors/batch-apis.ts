import type { Endpoint } from '../../http/endpoint.ts';
import type { BatchApi } from '../batch-api.ts';
import { anthropicBatches } from './anthropic-batches.ts';
import { googleBatches } from './google-batches.ts';
import { openaiBatches } from './openai-batches.ts';
import { VendorClient } from './vendor-client.ts';

const VENDORS = { openai: openaiBatches, anthropic: anthropicBatches, google: googleBatches };

export function batchApi(model: { provider: keyof typeof VENDORS; id: string }, endpoint: Endpoint): BatchApi {
  return VENDORS[model.provider](new VendorClient(endpoint), model.id);
}
