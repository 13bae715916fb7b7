// Requests that have been read from a stream while it has no room for them, so that what lies behind them can be read.
import type { CoreLimits } from "../core/options.js";
import { getOwn, isObject } from "../contract/json.js";
import { CHUNK_OVERHEAD } from "../parsers/line-reader.js";
import { idOf, parseMessage, type RequestId } from "../protocol/messages.js";

export class WaitingLine {
  /** Oldest first, by id. */
  readonly #lines = new Map<unknown, Buffer>();
  #bytes = 0;

  constructor(private readonly limits: CoreLimits) {}

  get isFull(): boolean {
    return this.#bytes >= this.limits.maxMessageBytes;
  }

  /** Says what to do with a line. A cancellation also removes its request, if that waits here. */
  sort(line: Buffer): { mustWait: boolean; id?: RequestId | undefined } {
    let message: unknown;
    try {
      message = parseMessage(line, this.limits);
    } catch {
      return { mustWait: false };
    }
    if (!isObject(message)) return { mustWait: Array.isArray(message) };
    if (message.method === "notifications/cancelled") this.#remove(getOwn(message.params, "requestId"));
    const id = idOf(message);
    return { mustWait: id !== undefined && message.method !== undefined && message.method !== "ping", id };
  }

  add(line: Buffer, id: RequestId | undefined): void {
    this.#lines.set(id === undefined || this.#lines.has(id) ? line : id, line);
    this.#bytes += line.length + CHUNK_OVERHEAD;
  }

  next(): Buffer | undefined {
    const [key] = this.#lines.keys();
    return this.#remove(key);
  }

  #remove(key: unknown): Buffer | undefined {
    const line = this.#lines.get(key);
    if (line && this.#lines.delete(key)) this.#bytes -= line.length + CHUNK_OVERHEAD;
    return line;
  }
}
