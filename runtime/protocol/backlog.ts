// Bounds the memory that all clients together can tie up by sending half a message, or by not reading.
import { inBackground } from "../contract/timers.js";
import { RpcCode, RpcError } from "../contract/errors.js";
import type { CoreLimits } from "../core/options.js";

/** Output that may wait for one client before it counts as congested. */
export const MAX_UNSENT_BYTES = 1024 * 1024;

const LARGEST_MESSAGES_HELD = 8;
const LEAST_BUDGET = 64 * 1024 * 1024;
/** A burst of large replies to clients that do read is over by then. */
const READING_GRACE_MS = 2000;
/** Past this many budgets, nobody is given time. */
const CEILING = 4;

/** Gives up what one client holds. It also names that client. */
export type Evict = () => void;

export function budgetOf({ maxMessageBytes }: CoreLimits): number {
  return Math.max(LEAST_BUDGET, LARGEST_MESSAGES_HELD * maxMessageBytes);
}

export function crowdedOut(): RpcError {
  const message = "The server holds too many large messages (--max-message-bytes). Send this one again later.";
  return new RpcError(RpcCode.busy, message);
}

/** Past its budget, the client that has held the most for the longest is evicted. */
export class Backlog {
  readonly #holders = new Map<Evict, { bytes: number; since: number }>();
  #bytes = 0;
  #recheck: NodeJS.Timeout | undefined;

  static ofInput(limits: CoreLimits): Backlog {
    return new Backlog(budgetOf(limits), 0);
  }

  static ofOutput(limits: CoreLimits): Backlog {
    return new Backlog(budgetOf(limits), READING_GRACE_MS);
  }

  constructor(
    private readonly budget: number,
    private readonly graceMs: number,
  ) {}

  /** `bytes` is all that the client holds now. Its time runs until it is released. */
  hold(evict: Evict, bytes: number): void {
    const held = this.#holders.get(evict) ?? { bytes: 0, since: performance.now() };
    this.#holders.set(evict, held);
    this.#bytes += bytes - held.bytes;
    held.bytes = bytes;
    this.#trim();
  }

  release(evict: Evict): void {
    if (this.#holders.size === 0) return;
    this.#bytes -= this.#holders.get(evict)?.bytes ?? 0;
    this.#holders.delete(evict);
  }

  #trim(): void {
    // One client alone is in nobody's way.
    while (this.#bytes > this.budget && this.#holders.size > 1) {
      const worst = this.#worst(this.#bytes > CEILING * this.budget ? 0 : this.graceMs);
      if (!worst) return this.#trimLater();
      this.release(worst);
      worst();
    }
  }

  #trimLater(): void {
    if (this.#recheck) return;
    this.#recheck = inBackground(
      setTimeout(() => {
        this.#recheck = undefined;
        this.#trim();
      }, this.graceMs / 4),
    );
  }

  #worst(leastMs: number): Evict | undefined {
    const now = performance.now();
    let worst: Evict | undefined;
    let most = -1;
    for (const [evict, { bytes, since }] of this.#holders) {
      const cost = bytes * (now - since);
      if (now - since >= leastMs && cost > most) [worst, most] = [evict, cost];
    }
    return worst;
  }
}
