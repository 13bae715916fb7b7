import http from "node:http";
import type { Socket } from "node:net";
import type { CoreLimits } from "../../core/options.js";
import type { Dispatcher } from "../../protocol/dispatcher.js";
import { Backlog } from "../../protocol/backlog.js";
import { createHandler } from "../../protocol/http/handler.js";
import type { HttpHandler, HttpOptions } from "../../protocol/http/types.js";
import { type Address, type Listener, listen, withinGrace } from "../listener.js";
import { NodeRequest, NodeResponse } from "./adapter.js";
import { inTurn } from "./pipelining.js";

/** There is no `host` if another program owns the socket. */
export async function nodeHandler(
  dispatcher: Dispatcher,
  options: HttpOptions,
  host?: string,
): Promise<http.RequestListener> {
  return adapt(dispatcher.parts.limits, await createHandler(dispatcher, { transport: "http", host }, options));
}

export function adapt(limits: CoreLimits, handle: HttpHandler): http.RequestListener {
  const [unfinished, unsent] = [Backlog.ofInput(limits), Backlog.ofOutput(limits)];
  return (request, response) => void handle(new NodeRequest(request, unfinished), new NodeResponse(response, unsent));
}

export async function serveHttp(dispatcher: Dispatcher, address: Address, options: HttpOptions): Promise<Listener> {
  return listenHttp(await nodeHandler(dispatcher, options, address.host), address);
}

export async function listenHttp(handler: http.RequestListener, address: Address): Promise<Listener> {
  // Probes find a client that has vanished without a word.
  const server = http.createServer({ keepAlive: true, keepAliveInitialDelay: 60_000 }, inTurn(handler));
  const sockets = new Set<Socket>();
  server.on("connection", (socket) => sockets.add(socket.once("close", () => sockets.delete(socket))));
  const closed = new Promise((resolve) => server.once("close", resolve));
  return {
    url: `http://${await listen(server, address)}/mcp`,
    stopListening: () => void server.close(),
    async close() {
      // Clients open spare connections, which Node does not count as idle.
      for (const socket of sockets) if (socket.bytesRead === 0) socket.destroy();
      // Node closes only the connections that are idle at the moment, and one may still be sending its reply.
      const sweeper = setInterval(() => server.closeIdleConnections(), 10);
      await withinGrace(closed);
      clearInterval(sweeper);
      server.closeAllConnections();
    },
  };
}
