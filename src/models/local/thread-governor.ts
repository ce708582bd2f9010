/** Milliseconds on the wall, and of processor time used by this process. */
export type Clock = () => { wall: number; cpu: number };

const WINDOW = 200;
const SHORTEST_WAIT = 1000;
const LONGEST_WAIT = 16_000;
/** The share of a core that may go missing before it counts as taken. */
const SLACK = 0.45;

const processClock: Clock = () => {
  const { user, system } = process.cpuUsage();
  return { wall: performance.now(), cpu: (user + system) / 1000 };
};

/**
 * Keeps the number of threads to the cores that this process really gets. llama.cpp's threads spin while they wait
 * for each other, so two threads beside one busy process on two cores write four times slower than one thread.
 */
export class ThreadGovernor {
  readonly most: number;
  readonly #apply: (count: number) => void;
  readonly #clock: Clock;
  #count: number;
  #window = { wall: 0, cpu: 0 };
  #wait = SHORTEST_WAIT;
  #retryAt = 0;

  constructor(most: number, apply: (count: number) => void, clock = processClock) {
    this.most = most;
    this.#count = most;
    this.#apply = apply;
    this.#clock = clock;
    apply(most);
  }

  /** Runs one step of evaluation and learns from it. */
  async watch<T>(step: () => Promise<T>): Promise<T> {
    const before = this.#clock();
    const result = await step();
    const after = this.#clock();
    this.#window.wall += after.wall - before.wall;
    this.#window.cpu += after.cpu - before.cpu;
    if (this.#window.wall >= WINDOW) {
      this.#adjust(this.#window.cpu / this.#window.wall, after.wall);
      this.#window = { wall: 0, cpu: 0 };
      this.#apply(this.#count);
    }
    return result;
  }

  #adjust(cores: number, now: number): void {
    if (this.#count > 1 && cores < this.#count - SLACK) {
      this.#count = Math.max(1, Math.min(this.#count - 1, Math.round(cores)));
      this.#retryAt = now + this.#wait;
      this.#wait = Math.min(this.#wait * 2, LONGEST_WAIT);
    } else if (this.#count === this.most) this.#wait = Math.max(this.#wait / 2, SHORTEST_WAIT);
    // Only trying shows whether the cores are free again: a container's quota looks like idle time.
    else if (now >= this.#retryAt) this.#count = this.most;
  }
}
