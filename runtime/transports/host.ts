import type { IncomingMessage, ServerResponse } from "node:http";
import { ANONYMOUS, type Principal } from "../contract/principal.js";
import { lazy } from "../contract/lazy.js";
import type { Core } from "../core/core.js";
import type { Dispatcher } from "../protocol/dispatcher.js";
import { idOfUnread, tooLarge } from "../protocol/messages.js";
import type { HttpOptions } from "../protocol/http/types.js";
import type { Listener } from "./listener.js";
import { serveStdio } from "./stdio.js";

export const DEFAULT_HOST = "127.0.0.1";
export const DEFAULT_PORTS = { http: 3000, tcp: 12345 };

export interface StartOptions {
  /** The default is `http`. */
  transport?: "stdio" | "http" | "tcp";
  host?: string;
  /** 0 picks a free port. */
  port?: number;
}

/** The client's end of a transport of your own. */
export interface Peer {
  send(json: string): void;
  /** Return true while the client lags. Progress is then dropped and log messages wait for the result. */
  isCongested?(): boolean;
  principal?: Principal;
}

/** One client, with its own session. */
export interface PeerConnection {
  /** Takes one JSON-RPC message. Resolves once its reply, if it has one, has been sent. */
  receive(message: string | Uint8Array): Promise<void>;
  /** Cancels the client's calls and ends its session. */
  close(): void;
}

/** A server for a program to embed. Each member may be passed around by itself. */
export interface Server {
  /** A Node request handler for `/mcp` and the static page, with all the guards. */
  readonly handleRequest: (request: IncomingMessage, response: ServerResponse) => void;
  /** The same for a Web `Request`, at any path. It never counts as loopback. */
  readonly fetch: (request: Request) => Promise<Response>;
  /** Resolves with the address, such as `http://127.0.0.1:3000/mcp`. It may be called once for each transport. */
  readonly start: (options?: StartOptions) => Promise<string>;
  /** Lets calls under way finish, then ends sessions and disposes of services. */
  readonly stop: () => Promise<void>;
  /** The dispatcher, for any transport that carries whole messages. */
  readonly connect: (peer: Peer) => PeerConnection;
}

/** Starts and stops transports around one dispatcher. HTTP and TCP are loaded only if they are used. */
export class Host implements Server {
  readonly #listeners: Listener[] = [];
  readonly #handler = lazy(async () => (await import("./http/index.js")).nodeHandler(this.dispatcher, this.options));
  readonly #fetch = lazy(async () => (await import("./fetch.js")).fetchHandler(this.dispatcher, this.options));
  #stopping: Promise<void> | undefined;

  /** `onStarted` is called once the first transport listens. */
  constructor(
    readonly dispatcher: Dispatcher,
    private readonly core: Pick<Core, "modules" | "lifecycle"> & { ready?: () => Promise<void> },
    private readonly options: HttpOptions,
    private readonly onStarted: () => void,
  ) {}

  readonly handleRequest: Server["handleRequest"] = (request, response) => {
    const { log } = this.dispatcher.parts;
    this.#handler().then(
      (handle) => handle(request, response),
      (error: unknown) => response.writeHead(500).end(`Reference ${log.failure("http.failed", error)}`),
    );
  };

  readonly fetch: Server["fetch"] = (request) =>
    this.#fetch().then(
      (handle) => handle(request),
      (error: unknown) =>
        new Response(`Reference ${this.dispatcher.parts.log.failure("http.failed", error)}`, { status: 500 }),
    );

  readonly start: Server["start"] = async (options) => (await this.listen(options)).url;

  readonly stop: Server["stop"] = () => (this.#stopping ??= this.#stop());

  readonly connect: Server["connect"] = (peer) => {
    const { limits, catalog } = this.dispatcher.parts;
    const connection = this.dispatcher.connectStream(catalog.withImpliedScopes(peer.principal ?? ANONYMOUS));
    connection.setChannel({
      send: (json) => peer.send(json),
      get isCongested() {
        return peer.isCongested?.() ?? false;
      },
    });
    return {
      async receive(message) {
        const isTooLarge = Buffer.byteLength(message) > limits.maxMessageBytes;
        const reply = isTooLarge
          ? connection.refuse(idOfUnread(message), tooLarge(limits))
          : await connection.receive(message);
        if (reply) peer.send(reply.json);
      },
      close: () => connection.close(),
    };
  };

  async listen({ transport = "http", host = DEFAULT_HOST, port }: StartOptions = {}): Promise<Listener> {
    if (this.#stopping) throw new Error("This server has been stopped. Create a new one.");
    if (this.core.ready) await this.core.ready();
    let listener: Listener;
    if (transport === "stdio") listener = serveStdio(this.dispatcher, this.core.modules);
    else {
      const serve =
        transport === "tcp" ? (await import("./tcp.js")).serveTcp : (await import("./http/index.js")).serveHttp;
      listener = await serve(this.dispatcher, { host, port: port ?? DEFAULT_PORTS[transport] }, this.options);
    }
    return this.add(listener);
  }

  /** Takes a transport that has been started, and stops it with the rest. */
  add(listener: Listener): Listener {
    if (this.#listeners.push(listener) === 1) this.onStarted();
    return listener;
  }

  async #stop(): Promise<void> {
    for (const listener of this.#listeners) listener.stopListening();
    await this.dispatcher.drain();

    await Promise.all([this.core.lifecycle.endSessions(), ...this.#listeners.map((listener) => listener.close())]);
    this.dispatcher.closeConnections();
    await this.core.lifecycle.close();
  }
}
