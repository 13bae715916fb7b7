import type { ServerResponse } from "node:http";
import { RpcCode } from "../../contract/errors.js";
import type { Channel } from "../../protocol/messages.js";
import type { Backlog, Evict } from "../backlog.js";
import { MAX_UNSENT_BYTES } from "../stream.js";

/** Proxies and clients drop a stream that stays silent. */
const KEEP_ALIVE_MS = 15_000;

/** Less than this the system takes at once, and it costs about as much as the connection itself. */
const LEAST_NOTED_BYTES = 64 * 1024;

const evictions = new WeakMap<ServerResponse, Evict>();

/** Keeps the backlog told of what the client has not read. */
export function noteUnsent(response: ServerResponse, unsent: Backlog): void {
  if (response.writableLength < LEAST_NOTED_BYTES || response.destroyed) return;
  if (!evictions.has(response)) {
    const evict = (): void => void response.destroy();
    const release = (): void => unsent.release(evict);
    evictions.set(response.on("drain", release).on("close", release), evict);
  }
  unsent.hold(evictions.get(response)!, response.writableLength);
}

export function sendJson(response: ServerResponse, status: number, json: string): void {
  response
    .writeHead(status, { "content-type": "application/json", "content-length": Buffer.byteLength(json) })
    .end(json);
}

/** Turns a request away before any message of it is read. */
export function refuse(response: ServerResponse, status: number, message: string): false {
  const code = status >= 500 ? RpcCode.busy : RpcCode.invalidRequest;
  sendJson(response, status, JSON.stringify({ jsonrpc: "2.0", error: { code, message } }));
  return false;
}

/** A response that becomes a stream of events at its first message. Most never do, and stay plain JSON. */
export class EventStream implements Channel {
  isOpen = false;

  constructor(
    private readonly response: ServerResponse,
    private readonly unsent: Backlog,
  ) {}

  get isCongested(): boolean {
    return this.response.writableLength > MAX_UNSENT_BYTES;
  }

  open(): void {
    if (this.isOpen) return;
    this.isOpen = true;
    const headers = { "content-type": "text/event-stream", "cache-control": "no-cache", "x-accel-buffering": "no" };
    this.response.writeHead(200, headers).flushHeaders();
    const keepAlive = setInterval(() => this.#write(":\n\n"), KEEP_ALIVE_MS).unref();
    this.response.on("close", () => clearInterval(keepAlive));
  }

  send(json: string): void {
    if (this.#isOver) return;
    this.open();
    this.#write(`event: message\ndata: ${json}\n\n`);
  }

  end(): void {
    this.response.end();
  }

  get #isOver(): boolean {
    return this.response.writableEnded || this.response.destroyed;
  }

  #write(text: string): void {
    if (!this.#isOver && !this.response.write(text)) noteUnsent(this.response, this.unsent);
  }
}
