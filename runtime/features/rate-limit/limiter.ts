import { ANONYMOUS } from "../../contract/principal.js";
import { isForEndpoint } from "../../protocol/http/address.js";
import { refuse } from "../../protocol/http/respond.js";
import type { HttpPlugin } from "../../protocol/http/plugin.js";
import type { HttpRequest, HttpStage } from "../../protocol/http/types.js";

/** A caller may send a whole period's requests at once, and earns them back evenly. */
export class Limiter implements HttpPlugin {
  /** When each caller will have earned back all that it has used. */
  readonly #clearAt = new Map<string, number>();
  readonly #periodMs: number;
  #nextSweep = 0;

  constructor(private readonly limit: { requests: number; seconds: number }) {
    this.#periodMs = limit.seconds * 1000;
  }

  readonly guarded: HttpStage = (request, response, next) => {
    if (!isForEndpoint(request)) return next(request, response);
    const now = performance.now();
    if (now > this.#nextSweep) this.#sweep(now);
    const { requests, seconds } = this.limit;
    const owedMs = (this.#clearAt.get(callerOf(request)) ?? now) - now;
    const waitMs = owedMs + this.#periodMs / requests - this.#periodMs;
    if (waitMs <= 0) {
      this.#charge(request, 1);
      return next(request, response);
    }
    response.setHeader("retry-after", Math.ceil(waitMs / 1000));
    return refuse(response, 429, `A caller may send ${requests} requests in ${seconds} s (--rate-limit).`);
  };

  readonly onBatch = (request: HttpRequest, size: number): void => this.#charge(request, size - 1);

  /** A batch may overdraw the account, by one period at most. */
  #charge(request: HttpRequest, count: number): void {
    const [caller, now] = [callerOf(request), performance.now()];
    const start = Math.max(now, this.#clearAt.get(caller) ?? now);
    this.#clearAt.set(
      caller,
      Math.min(now + 2 * this.#periodMs, start + (Math.max(0, count) * this.#periodMs) / this.limit.requests),
    );
  }

  #sweep(now: number): void {
    for (const [caller, clearAt] of this.#clearAt) if (clearAt < now) this.#clearAt.delete(caller);
    this.#nextSweep = now + this.#periodMs;
  }
}

/** Callers with no identity are told apart by their address. */
function callerOf({ principal, remoteAddress }: HttpRequest): string {
  return principal === ANONYMOUS ? `at ${remoteAddress}` : `id ${principal.id}`;
}
