// How much may be under way on HTTP, as a whole and for each caller.
import { RpcCode, RpcError } from "../../contract/errors.js";
import { isObject } from "../../contract/json.js";
import { ANONYMOUS } from "../../contract/principal.js";
import { type Holdings, isPastShare, limitReached, Tally } from "../../core/shares.js";
import type { Dispatcher } from "../dispatcher.js";
import { budgetOf, crowdedOut } from "../backlog.js";

/** Large messages never keep one of this size out. */
const SMALL_MESSAGE_BYTES = 64 * 1024;

export class Admission {
  readonly #requests = new Tally();
  readonly #bytes = new Tally();

  constructor(private readonly dispatcher: Dispatcher) {}

  /** Throws if there is no room. Otherwise it gives the number of requests, which `leave` takes. */
  enter(owner: string, message: unknown, bytes: number): number {
    const requests = Array.isArray(message) ? message.filter(needsRoom).length : Number(needsRoom(message));
    const { limits } = this.dispatcher.parts;
    if (requests > 0) {
      const isPast = (held: Holdings): boolean => isPastShare(owner, held, limits.maxRequests, requests);
      const held = isPast(this.#requests.of(owner)) && this.#ofItsKind(owner, message);
      if (held && isPast(held)) {
        const cause = limitReached(held, limits.maxRequests, "requests under way", requests);
        throw new RpcError(RpcCode.busy, `${cause} (--max-requests).`);
      }
      // Each that waits for its client still holds a connection.
      if (held && owner !== ANONYMOUS.id && this.#requests.of(owner).own + requests > 2 * limits.maxRequests)
        throw new RpcError(RpcCode.busy, "Too many of this caller's requests wait for its answer (--max-requests).");
      if (bytes > SMALL_MESSAGE_BYTES && isPastShare(owner, this.#bytes.of(owner), budgetOf(limits), bytes))
        throw crowdedOut();
    }
    this.#requests.add(owner, requests);
    this.#bytes.add(owner, bytes);
    return requests;
  }

  leave(owner: string, requests: number, bytes: number): void {
    this.#requests.add(owner, -requests);
    this.#bytes.add(owner, -bytes);
  }

  /** Requests that only wait for their own clients do not keep others' calls out. */
  #ofItsKind(owner: string, message: unknown): Holdings {
    const waiting = { own: 0, total: 0 };
    for (const { principal, waitingCount } of this.dispatcher.connections) {
      waiting.total += waitingCount;
      if (principal.id === owner) waiting.own += waitingCount;
    }
    if (isObject(message) && message.method === "subscriptions/listen") return waiting;
    const { own, total } = this.#requests.of(owner);
    return { own: own - waiting.own, total: total - waiting.total };
  }
}

/** An answer or a cancellation makes room, and a ping is over at once. */
function needsRoom(message: unknown): boolean {
  return isObject(message) && message.method !== undefined && message.method !== "ping" && message.id !== undefined;
}
