import { ANONYMOUS } from "../../core/caller.js";
import type { Visit } from "./endpoint.js";
import { refuse } from "./respond.js";

export const DEFAULT_RATE_LIMIT = { requests: 1200, seconds: 60 };

/** A caller may send a whole period's requests at once, and earns them back evenly. */
export class RateLimit {
  /** When each caller will have earned back all that it has used. */
  readonly #clearAt = new Map<string, number>();
  readonly #periodMs: number;
  #nextSweep = 0;

  constructor(private readonly limit: { requests: number; seconds: number }) {
    this.#periodMs = limit.seconds * 1000;
  }

  /** False if the request has been answered here. */
  admit(visit: Visit): boolean {
    const now = performance.now();
    if (now > this.#nextSweep) this.#sweep(now);
    const { requests, seconds } = this.limit;
    const owedMs = (this.#clearAt.get(callerOf(visit)) ?? now) - now;
    const waitMs = owedMs + this.#periodMs / requests - this.#periodMs;
    if (waitMs <= 0) return this.charge(visit, 1);
    visit.response.setHeader("retry-after", Math.ceil(waitMs / 1000));
    return refuse(visit.response, 429, `A caller may send ${requests} requests in ${seconds} s (--rate-limit).`);
  }

  /** A batch may overdraw the account, by one period at most. */
  charge(visit: Visit, count: number): true {
    const [caller, now] = [callerOf(visit), performance.now()];
    const start = Math.max(now, this.#clearAt.get(caller) ?? now);
    this.#clearAt.set(
      caller,
      Math.min(now + 2 * this.#periodMs, start + (Math.max(0, count) * this.#periodMs) / this.limit.requests),
    );
    return true;
  }

  #sweep(now: number): void {
    for (const [caller, clearAt] of this.#clearAt) if (clearAt < now) this.#clearAt.delete(caller);
    this.#nextSweep = now + this.#periodMs;
  }
}

/** Callers with no identity are told apart by their address. */
function callerOf({ principal, request }: Visit): string {
  return principal === ANONYMOUS ? `at ${request.socket.remoteAddress}` : `id ${principal.id}`;
}
