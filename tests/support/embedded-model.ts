import { existsSync } from 'node:fs';
import { cachedGguf } from '../../src/models/local/ensure-gguf.ts';
import { EMBEDDED_AGENT, EMBEDDED_MODEL } from '../../src/models/local/hub.ts';
import { runtimeFolder } from '../../src/models/local/install-runtime.ts';
import { usersRuntime } from '../../src/models/local/runtime.ts';
import { available } from './needs.ts';

const hasRuntime = existsSync(runtimeFolder()) || usersRuntime() !== undefined;
const [model, agent] = [await cachedGguf(EMBEDDED_MODEL), await cachedGguf(EMBEDDED_AGENT, 8)];

/** Tests download a model and its runtime only when all of them must run. */
const has = (what, file) => available(what, Boolean((file && hasRuntime) || process.env.NTBENCH_TEST_ALL));

export const hasEmbeddedModel = () => has('the embedded model', model);
export const hasEmbeddedAgent = () => has('the embedded agent', agent);
