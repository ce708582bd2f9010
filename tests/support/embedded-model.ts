import { existsSync } from 'node:fs';
import { cachedGguf } from '../../src/models/local/ensure-gguf.ts';
import { EMBEDDED_MODEL } from '../../src/models/local/hub.ts';
import { runtimeFolder } from '../../src/models/local/install-runtime.ts';
import { usersRuntime } from '../../src/models/local/runtime.ts';
import { available } from './needs.ts';

const isCached =
  (await cachedGguf(EMBEDDED_MODEL)) !== undefined && (existsSync(runtimeFolder()) || usersRuntime() !== undefined);

/** Tests download the model and its runtime only when all of them must run. */
export const hasEmbeddedModel = () =>
  available('the embedded model', isCached || Boolean(process.env.NTBENCH_TEST_ALL));
