export interface Replica {
  baseUrl: string;
  inFlight: number;
  /** Failures in a row. */
  failures: number;
  downUntil: number;
}

const FIRST_REST_MS = 500;
const LONGEST_REST_MS = 30_000;

/** Spreads calls over the servers of one model, and rests one that fails for longer each time. */
export class Replicas {
  readonly all: Replica[];
  #turn = 0;

  constructor(baseUrls: readonly string[]) {
    this.all = baseUrls.map((baseUrl) => ({ baseUrl, inFlight: 0, failures: 0, downUntil: 0 }));
  }

  /** Those that are not resting. One that has just come back gets a single call until it has answered. */
  up(): Replica[] {
    const now = Date.now();
    return this.all.filter(
      ({ downUntil, failures, inFlight }) => downUntil <= now && (failures === 0 || inFlight === 0),
    );
  }

  /** The least busy, taking equals in turn. If all are down, any is worth a try. */
  next(): Replica {
    const up = this.up();
    const candidates = up.length > 0 ? up : this.all;
    const least = Math.min(...candidates.map(({ inFlight }) => inFlight));
    const idlest = candidates.filter(({ inFlight }) => inFlight === least);
    return idlest[this.#turn++ % idlest.length] as Replica;
  }

  failed(replica: Replica): void {
    if (replica.downUntil > Date.now()) return;
    replica.downUntil = Date.now() + Math.min(LONGEST_REST_MS, FIRST_REST_MS * 2 ** replica.failures++);
  }
}
