import { createRequire } from 'node:module';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { InputError, messageOf } from '../../base/errors.ts';
import type { Monitor } from '../../base/events.ts';
import { packagePath } from '../../base/folders.ts';
import { INSTALL_BY_HAND, installRuntime, RUNTIME } from './install-runtime.ts';
import type { JinjaModule, Llama, LlamaModule } from './runtime-types.ts';
import { ThreadGovernor } from './thread-governor.ts';

export interface Runtime {
  llama: Llama;
  GrammarState: LlamaModule['LlamaGrammarEvaluationState'];
  Template: JinjaModule['Template'];
  threads: ThreadGovernor;
}

/** One for the process, so that all loaded models share the cores. */
let shared: Promise<Runtime> | undefined;

export function loadRuntime(monitor: Monitor): Promise<Runtime> {
  shared ??= start(monitor).catch((error) => {
    shared = undefined;
    throw error;
  });
  return shared;
}

/** The entry point of a copy that the user installed. */
export function usersRuntime(): string | undefined {
  for (const folder of [process.cwd(), packagePath()]) {
    try {
      return entryIn(folder);
    } catch {
      // Not installed there.
    }
  }
  return undefined;
}

async function start(monitor: Monitor): Promise<Runtime> {
  const usersCopy = usersRuntime();
  const place = usersCopy ?? (await installRuntime(monitor));
  try {
    const entry = usersCopy ?? entryIn(place);
    const module: LlamaModule = await import(pathToFileURL(entry).href);
    const { Template }: JinjaModule = createRequire(entry)('@huggingface/jinja');
    const mayHaveGpu = usersCopy !== undefined || (process.platform === 'darwin' && process.arch === 'arm64');
    const llama = await module.getLlama({
      gpu: mayHaveGpu ? 'auto' : false,
      build: 'never',
      skipDownload: true,
      progressLogs: false,
      logger() {},
    });
    const most = Math.max(1, Math.min(llama.cpuMathCores, availableParallelism()));
    const threads = new ThreadGovernor(most, (count) => {
      llama.maxThreads = count;
    });
    return { llama, GrammarState: module.LlamaGrammarEvaluationState, Template, threads };
  } catch (error) {
    const fix = usersCopy ? 'Uninstall that copy' : 'Delete that folder';
    throw new InputError(
      `Could not start ${RUNTIME} from ${place}: ${messageOf(error).split('\n')[0]}. ${fix} and run again, or ${INSTALL_BY_HAND}.`,
      { cause: error },
    );
  }
}

function entryIn(folder: string): string {
  return createRequire(join(folder, 'package.json')).resolve(RUNTIME);
}
