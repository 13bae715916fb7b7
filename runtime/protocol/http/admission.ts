// How much may be under way on HTTP as a whole.
import { RpcCode, RpcError } from "../../contract/errors.js";
import { isObject } from "../../contract/json.js";
import type { Dispatcher } from "../dispatcher.js";
import { budgetOf, crowdedOut } from "../backlog.js";

/** Large messages never keep one of this size out. */
const SMALL_MESSAGE_BYTES = 64 * 1024;

export class Admission {
  #requests = 0;
  #bytes = 0;

  constructor(private readonly dispatcher: Dispatcher) {}

  /** Throws if there is no room. Otherwise it gives the number of requests, which `leave` takes. */
  enter(message: unknown, bytes: number): number {
    // An answer or a cancellation is always let in, since it makes room.
    const requests = Array.isArray(message) ? message.filter(isRequest).length : Number(isRequest(message));
    const { limits } = this.dispatcher.parts;
    if (requests > 0) {
      if (this.#requests >= limits.maxRequests && this.#isFullFor(message))
        throw new RpcError(RpcCode.busy, "Too many requests are under way (--max-requests).");
      if (bytes > SMALL_MESSAGE_BYTES && this.#bytes + bytes > budgetOf(limits)) throw crowdedOut();
    }
    this.#requests += requests;
    this.#bytes += bytes;
    return requests;
  }

  leave(requests: number, bytes: number): void {
    this.#requests -= requests;
    this.#bytes -= bytes;
  }

  /** Requests that only wait for their own clients do not keep others' calls out. */
  #isFullFor(message: unknown): boolean {
    const { connections, parts } = this.dispatcher;
    let waiting = 0;
    for (const connection of connections) waiting += connection.waitingCount;
    const isListener = isObject(message) && message.method === "subscriptions/listen";
    return (isListener ? waiting : this.#requests - waiting) >= parts.limits.maxRequests;
  }
}

function isRequest(message: unknown): boolean {
  return isObject(message) && message.method !== undefined && message.id !== undefined;
}
