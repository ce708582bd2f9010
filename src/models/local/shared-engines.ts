import type { Monitor } from '../../base/events.ts';
import { Engine } from './engine.ts';
import { ensureGguf } from './ensure-gguf.ts';
import { loadRuntime } from './runtime.ts';

export interface Lease {
  engine: Engine;
  /** Call once. The last release frees the weights. */
  release(): Promise<void>;
}

const inUse = new Map<string, { loading: Promise<Engine>; users: number }>();

/** The engine for a model, downloaded and loaded once however many roles use it. */
export async function leaseEngine(id: string, monitor: Monitor): Promise<Lease> {
  const entry = inUse.get(id) ?? { loading: load(id, monitor), users: 0 };
  inUse.set(id, entry);
  entry.users++;
  const leave = () => --entry.users === 0 && inUse.delete(id);
  const engine = await entry.loading.catch((error) => {
    leave();
    throw error;
  });
  return {
    engine,
    async release() {
      if (leave()) await engine.dispose();
    },
  };
}

async function load(id: string, monitor: Monitor): Promise<Engine> {
  // The model comes first, so that a mistyped name costs no installation.
  const path = await ensureGguf(id, monitor);
  return Engine.load(await loadRuntime(monitor), path, monitor.signal);
}
