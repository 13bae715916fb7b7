// HTTP as the protocol and the features see it. A transport translates its own objects to these.
import type { Awaitable } from "../../contract/lazy.js";
import type { Principal } from "../../contract/principal.js";

/** By names in lower case. */
export type HttpHeaders = Readonly<Record<string, string | undefined>>;

export type ResponseHeaders = Record<string, string | number>;

export interface HttpRequest {
  readonly method: string;
  /** With no query. */
  readonly path: string;
  /** Differs from `path` if a framework has mounted the server, and taken a prefix off. */
  readonly originalPath: string;
  /** With its "?", or empty. */
  readonly query: string;
  /** Another program has chosen this request for the server, at a path of its own. */
  readonly isRouted: boolean;
  readonly headers: HttpHeaders;
  readonly isSecure: boolean;
  readonly remoteAddress: string | undefined;
  readonly localAddress: string | undefined;
  /** Anonymous, until a stage says who it is. */
  principal: Principal;
  /** Undefined as soon as it is known to pass the limit. It rejects with an `Interruption` if the client leaves. */
  readBody(maxBytes: number): Promise<Uint8Array | string | undefined>;
}

export interface HttpResponse {
  /** Undefined until it has begun. */
  readonly status: number | undefined;
  /** The client has gone. */
  readonly isClosed: boolean;
  /** The client reads slower than the server writes. */
  readonly isCongested: boolean;
  setHeader(name: string, value: string | number): void;
  send(status: number, headers?: ResponseHeaders, body?: string | Uint8Array): void;
  /** Begins a 200 whose body comes by `write`, until `end`. */
  stream(headers: ResponseHeaders): void;
  write(text: string): void;
  end(): void;
  /** Cuts the connection, so that half a response cannot pass for a whole one. */
  abort(): void;
  /** When all has been sent, or the client has gone. */
  onClose(listener: () => void): void;
}

export type HttpHandler = (request: HttpRequest, response: HttpResponse) => Awaitable<unknown>;

/** Answers a request itself, or passes it on. */
export type HttpStage = (request: HttpRequest, response: HttpResponse, next: HttpHandler) => Awaitable<unknown>;

export interface HttpOptions {
  /** Names that a request's `Host` may have, beside loopback ones. */
  allowHosts?: readonly string[];
  /** Web origins that may call over HTTP, beside loopback ones. */
  allowOrigins?: readonly string[];
  /** The endpoint's address as clients use it. */
  publicUrl?: string;
}
