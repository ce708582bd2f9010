import { PROVIDER_TABLE } from '../providers/provider-table.ts';
import type { ResolvedModel } from '../resolve-model.ts';
import { readKey } from './api-key.ts';

/** Where a model is served, and what each request to it carries. */
export interface Endpoint {
  /** The replicas, with no slash at the end. */
  baseUrls: string[];
  headers: Record<string, string>;
  secrets: string[];
}

/** Only the config and the table decide the address: variables such as OPENAI_BASE_URL are not read. */
export function endpointOf({ name, provider, baseUrl, apiKeyEnv, envFolder }: ResolvedModel): Endpoint {
  const info = PROVIDER_TABLE[provider];
  const variables = apiKeyEnv ? [apiKeyEnv] : info.keyVariables;
  const key = variables.length > 0 ? readKey(variables, name, envFolder) : undefined;
  return {
    baseUrls: (baseUrl ?? [info.baseUrl as string]).map((url) => url.replace(/\/+$/, '')),
    headers: key ? info.headers(key) : {},
    secrets: key ? [key] : [],
  };
}
