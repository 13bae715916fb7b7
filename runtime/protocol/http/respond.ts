import { inBackground } from "../../contract/timers.js";
import { RpcCode } from "../../contract/errors.js";
import type { Channel } from "../messages.js";
import type { HttpResponse } from "./types.js";

/** Proxies and clients drop a stream that stays silent. */
const KEEP_ALIVE_MS = 15_000;

export function sendJson(response: HttpResponse, status: number, json: string): void {
  response.send(status, { "content-type": "application/json" }, json);
}

/** Turns a request away before any message of it is read. */
export function refuse(response: HttpResponse, status: number, message: string): void {
  const code = status >= 500 ? RpcCode.busy : RpcCode.invalidRequest;
  sendJson(response, status, JSON.stringify({ jsonrpc: "2.0", error: { code, message } }));
}

/** A response that becomes a stream of events at its first message. Most never do, and stay plain JSON. */
export class EventStream implements Channel {
  isOpen = false;

  constructor(private readonly response: HttpResponse) {}

  get isCongested(): boolean {
    return this.response.isCongested;
  }

  open(): void {
    if (this.response.status !== undefined || this.response.isClosed) return;
    this.isOpen = true;
    this.response.stream({
      "content-type": "text/event-stream",
      "cache-control": "no-cache",
      "x-accel-buffering": "no",
    });
    const keepAlive = inBackground(setInterval(() => this.response.write(":\n\n"), KEEP_ALIVE_MS));
    this.response.onClose(() => clearInterval(keepAlive));
  }

  send(json: string): void {
    this.open();
    if (this.isOpen) this.response.write(`event: message\ndata: ${json}\n\n`);
  }

  end(): void {
    this.response.end();
  }
}
