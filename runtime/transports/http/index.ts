import http, { type IncomingMessage, type ServerResponse } from "node:http";
import type { Socket } from "node:net";
import type { Dispatcher } from "../../protocol/dispatcher.js";
import { type Address, isLoopback, type Listener, listen, refuseOpenDoor, withinGrace } from "../listener.js";
import { Endpoint } from "./endpoint.js";
import { Guards } from "./guards.js";
import { refuse } from "./respond.js";
import { serveStaticFile } from "./static-files.js";

export type RequestHandler = (request: IncomingMessage, response: ServerResponse) => void;

export function createHandler(dispatcher: Dispatcher, isLocalOnly?: boolean): RequestHandler {
  const { engine } = dispatcher;
  const guards = new Guards(engine, isLocalOnly);
  const endpoint = new Endpoint(dispatcher);
  return (request, response) => {
    if (!guards.admit(request, response)) return;
    const [path = ""] = (request.url ?? "").split("?", 1);
    // A framework that mounts this handler at a path takes that path off the URL.
    const isMounted =
      path === "/" && ((request as { originalUrl?: string }).originalUrl ?? request.url) !== request.url;
    const isEndpoint =
      path === "/mcp" ||
      path === "/mcp/" ||
      (isMounted && (request.method !== "GET" || "mcp-session-id" in request.headers));
    const serving = isEndpoint
      ? endpoint.serve(request, response)
      : engine.options.docs && /^\/docs(\/|$)/.test(path)
        ? import("../../site/serve.js").then(({ serveSite }) => serveSite(engine, path, request, response))
        : serveStaticFile(engine.definition, path, request, response);
    serving.catch((error: unknown) => {
      if (request.errored || response.headersSent) return void response.destroy();
      const reference = engine.log.failure("http.failed", error);
      refuse(response, 500, `The request failed. The server's log has the cause under the reference ${reference}.`);
    });
  };
}

export async function serveHttp(dispatcher: Dispatcher, address: Address): Promise<Listener> {
  const { token, options } = dispatcher.engine;
  const isAllowed = token !== undefined || options.allowUnauthenticated === true;
  refuseOpenDoor(address.host, isAllowed, "Pass --token, or --allow-unauthenticated.");
  const server = http.createServer(createHandler(dispatcher, isLoopback(address.host)));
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
