import type { ServerResponse } from "node:http";
import { RpcCode } from "../../core/errors.js";
import type { Channel } from "../../protocol/messages.js";
import { MAX_UNSENT_BYTES } from "../stream.js";

/** Proxies and clients drop a stream that stays silent. */
const KEEP_ALIVE_MS = 15_000;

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

  constructor(private readonly response: ServerResponse) {}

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
    if (!this.#isOver) this.response.write(text);
  }
}
