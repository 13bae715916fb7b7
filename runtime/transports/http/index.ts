import http from "node:http";
import type { Socket } from "node:net";
import type { Dispatcher } from "../../protocol/dispatcher.js";
import { type Address, isLoopback, type Listener, listen, refuseOpenDoor, withinGrace } from "../listener.js";
import { createHandler } from "./routes.js";

export { createHandler, type RequestHandler } from "./routes.js";

export async function serveHttp(dispatcher: Dispatcher, address: Address): Promise<Listener> {
  const { token, options } = dispatcher.engine;
  const isAllowed = token !== undefined || options.auth !== undefined || options.allowUnauthenticated === true;
  refuseOpenDoor(address.host, isAllowed, "Pass --token or --auth-issuer, or else --allow-unauthenticated.");
  const server = http.createServer(await createHandler(dispatcher, isLoopback(address.host)));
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
