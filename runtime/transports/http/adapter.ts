// Node's request and response, as the protocol sees them.
import type { IncomingMessage, ServerResponse } from "node:http";
import { getOwn, isObject } from "../../contract/json.js";
import { ROUNDED_META } from "../../contract/numerals.js";
import { ANONYMOUS } from "../../contract/principal.js";
import { type Backlog, type Evict, MAX_UNSENT_BYTES } from "../../protocol/backlog.js";
import type { HttpHeaders, HttpRequest, HttpResponse, ResponseHeaders } from "../../protocol/http/types.js";
import { readBody } from "./body.js";

/** Less than this the system takes at once, and it costs about as much as the connection itself. */
const LEAST_NOTED_BYTES = 64 * 1024;

export class NodeRequest implements HttpRequest {
  readonly method: string;
  readonly path: string;
  readonly headers: HttpHeaders;
  principal = ANONYMOUS;

  /** Express and its like add `originalUrl`, `route` and `body`. */
  constructor(
    private readonly incoming: IncomingMessage & { originalUrl?: string; route?: unknown; body?: unknown },
    private readonly unfinished: Backlog,
  ) {
    this.method = incoming.method ?? "";
    this.path = pathOf(incoming.url ?? "");
    // Only Set-Cookie can be a list.
    this.headers = incoming.headers as HttpHeaders;
  }

  get originalPath(): string {
    return pathOf(this.incoming.originalUrl ?? this.path);
  }

  get query(): string {
    return (this.incoming.url ?? "").slice(this.path.length);
  }

  get isRouted(): boolean {
    return this.incoming.route !== undefined;
  }

  get isSecure(): boolean {
    return "encrypted" in this.incoming.socket;
  }

  get remoteAddress(): string | undefined {
    return this.incoming.socket.remoteAddress;
  }

  get localAddress(): string | undefined {
    return this.incoming.socket.localAddress;
  }

  async readBody(maxBytes: number): Promise<Uint8Array | string | undefined> {
    // A framework in front of an embedded server may have read the body already.
    if (this.incoming.readableEnded) return textOfParsed(this.incoming.body ?? null);
    const body = await readBody(this.incoming, maxBytes, this.unfinished);
    await endOfTurn();
    return body;
  }
}

export class NodeResponse implements HttpResponse {
  #evict: Evict | undefined;

  constructor(
    private readonly outgoing: ServerResponse,
    private readonly unsent: Backlog,
  ) {}

  get status(): number | undefined {
    return this.outgoing.headersSent ? this.outgoing.statusCode : undefined;
  }

  get isClosed(): boolean {
    return this.outgoing.destroyed;
  }

  get isCongested(): boolean {
    return this.outgoing.writableLength > MAX_UNSENT_BYTES;
  }

  setHeader(name: string, value: string | number): void {
    this.outgoing.setHeader(name, value);
  }

  send(status: number, headers: ResponseHeaders = {}, body?: string | Uint8Array): void {
    if (body !== undefined) headers["content-length"] = Buffer.byteLength(body);
    this.outgoing.writeHead(status, headers).end(body);
    this.#noteUnsent();
  }

  stream(headers: ResponseHeaders): void {
    this.outgoing.writeHead(200, headers).flushHeaders();
  }

  write(text: string): void {
    if (!this.outgoing.writableEnded && !this.isClosed && !this.outgoing.write(text)) this.#noteUnsent();
  }

  end(): void {
    this.outgoing.end();
  }

  abort(): void {
    this.outgoing.destroy();
  }

  onClose(listener: () => void): void {
    this.outgoing.on("close", listener);
  }

  /** Keeps the backlog told of what the client has not read. */
  #noteUnsent(): void {
    if (this.outgoing.writableLength < LEAST_NOTED_BYTES || this.isClosed) return;
    if (!this.#evict) {
      const evict = (this.#evict = () => this.abort());
      const release = (): void => this.unsent.release(evict);
      this.outgoing.on("drain", release).on("close", release);
    }
    this.unsent.hold(this.#evict, this.outgoing.writableLength);
  }
}

function textOfParsed(body: unknown): string {
  const text = JSON.stringify(body);
  if (!/\d{16}|\de\+/.test(text)) return text;
  const marked = (message: unknown): unknown => {
    const params = getOwn(message, "params");
    if (getOwn(message, "method") !== "tools/call" || !isObject(params)) return message;
    const _meta = { ...(params._meta as object | undefined), [ROUNDED_META]: true };
    return { ...(message as object), params: { ...params, _meta } };
  };
  return JSON.stringify(Array.isArray(body) ? body.map(marked) : marked(body));
}

function pathOf(url: string): string {
  const end = url.indexOf("?");
  return end < 0 ? url : url.slice(0, end);
}

let turn: Promise<void> | undefined;

/** Requests that arrive together then take each step together, which suits the processor's caches. */
function endOfTurn(): Promise<void> {
  return (turn ??= new Promise((resolve) => setImmediate(() => resolve((turn = undefined)))));
}
