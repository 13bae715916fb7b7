import http from "node:http";
import type { Socket } from "node:net";
import type { CoreLimits } from "../../core/options.js";
import type { Dispatcher } from "../../protocol/dispatcher.js";
import { Backlog } from "../../protocol/backlog.js";
import { createHandler } from "../../protocol/http/handler.js";
import type { HttpHandler, HttpOptions } from "../../protocol/http/types.js";
import { errorReply } from "../../protocol/messages.js";
import { Connections, turnAway } from "../connections.js";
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
  return listenHttp(await nodeHandler(dispatcher, options, address.host), address, dispatcher.parts.limits);
}

export async function listenHttp(
  handler: http.RequestListener,
  address: Address,
  limits: CoreLimits,
): Promise<Listener> {
  const latest = new WeakMap<Socket, http.ServerResponse>();
  // A request that has not all come has not begun.
  const connections = new Connections(limits.maxConnections, (socket) => {
    const response = latest.get(socket);
    return !response?.req.complete || response.writableFinished;
  });
  const sockets = connections.all;
  const serve: http.RequestListener = (request, response) => {
    const { socket } = request;
    if (!sockets.has(socket)) return;
    latest.set(socket, response);
    handler(request, response);
  };
  // Probes find a client that has vanished without a word.
  const server = http.createServer({ keepAlive: true, keepAliveInitialDelay: 60_000 }, inTurn(serve));
  server.on("connection", (socket) => {
    const refusal = connections.add(socket);
    if (!refusal) return;
    const head =
      "HTTP/1.1 503 Service Unavailable\r\nContent-Type: application/json\r\nRetry-After: 1\r\nConnection: close";
    turnAway(socket, `${head}\r\n\r\n${errorReply(null, refusal).json}`);
  });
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
