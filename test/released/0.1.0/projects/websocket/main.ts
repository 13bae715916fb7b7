// Serves MCP on one port twice: over HTTP at /mcp, and over WebSocket.
import http from "node:http";
import type { AddressInfo } from "node:net";
import { WebSocketServer } from "ws";
import { createServer } from "./generated/server.js";

const mcp = createServer();
const web = http.createServer(mcp.handleRequest);

// Any web page may open a WebSocket to this machine. Only browsers send an Origin, so those are turned away.
const sockets = new WebSocketServer({ server: web, verifyClient: ({ origin }: { origin?: string }) => !origin });
sockets.on("connection", (socket) => {
  const connection = mcp.connect({ send: (json) => socket.send(json), isCongested: () => socket.bufferedAmount > 1e6 });
  socket.on("message", (message: Buffer) => void connection.receive(message));
  socket.on("close", () => connection.close());
  socket.on("error", () => socket.terminate());
});

web.listen(Number(process.env.PORT ?? 3000), "127.0.0.1", () => {
  console.error(`listening on ws://127.0.0.1:${(web.address() as AddressInfo).port}`);
});
process.on("SIGTERM", () => void mcp.stop().then(() => process.exit()));
