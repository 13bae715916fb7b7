import { serialise } from "./messages.js";
import type { Question } from "../core/caller.js";
import { ToolError } from "../contract/errors.js";
import { getOwn, type JsonObject, preview } from "../contract/json.js";
import type { Exchange } from "./exchange.js";

interface Pending {
  exchange: Exchange;
  resolve(result: unknown): void;
  reject(error: Error): void;
}

/** The requests that this server has sent to one client, and whose answers it awaits. */
export class ClientRequests {
  readonly #pending = new Map<unknown, Pending>();
  #sent = 0;
  #isClosed = false;

  /** Processes that serve one session need ids that differ. */
  constructor(private readonly prefix: string) {}

  get size(): number {
    return this.#pending.size;
  }

  send(exchange: Exchange, { method, params }: Question): Promise<unknown> {
    if (this.#isClosed) return Promise.reject(clientLeft());
    const id = `${this.prefix}server-${++this.#sent}`;
    return new Promise((resolve, reject) => {
      this.#pending.set(id, { exchange, resolve, reject });
      exchange.channel?.send(serialise({ jsonrpc: "2.0", id, method, params }));
    });
  }

  /** An answer to nothing that is awaited is ignored, since it may have crossed a cancellation. */
  settle({ id, result, error }: JsonObject): void {
    const pending = this.#pending.get(id);
    this.#pending.delete(id);
    if (error === undefined) return pending?.resolve(result);
    const cause = preview(getOwn(error, "message"), 500);
    pending?.reject(new ToolError(`The client did not answer the question: ${cause}`, { code: "not-answered" }));
  }

  /** Withdraws the questions of a request that is over, so that the host can take its dialog down. */
  withdraw(exchange: Exchange): void {
    for (const [requestId, pending] of this.#pending) {
      if (pending.exchange !== exchange) continue;
      this.#pending.delete(requestId);
      exchange.notify("notifications/cancelled", { requestId });
      pending.reject(exchange.cancellation.reason ?? clientLeft());
    }
  }

  close(): void {
    this.#isClosed = true;
    for (const pending of this.#pending.values()) pending.reject(clientLeft());
    this.#pending.clear();
  }
}

function clientLeft(): ToolError {
  return new ToolError("The connection ended before the client answered a question.", { code: "not-answered" });
}
