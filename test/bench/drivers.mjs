// Clients that cost little, since they share the machine with the server.
import { once } from "node:events";
import net from "node:net";

export const STATELESS = "2026-07-28";

export function request(revision, id, method, params = {}) {
  const _meta =
    revision === STATELESS
      ? { "io.modelcontextprotocol/protocolVersion": revision, "io.modelcontextprotocol/clientCapabilities": {} }
      : undefined;
  return JSON.stringify({ jsonrpc: "2.0", id, method, params: { ...params, _meta } });
}

/** Resolves with a function that sends a request and resolves with its result. */
export async function overStdio(child, revision) {
  const waiting = new Map();
  let [unread, unsent, nextId] = ["", "", 1];
  child.stdout.setEncoding("utf8").on("data", (text) => {
    const lines = text.split("\n");
    lines[0] = unread + lines[0];
    unread = lines.pop();
    for (const line of lines) {
      const reply = JSON.parse(line);
      waiting.get(reply.id)?.(reply.result ?? reply);
      waiting.delete(reply.id);
    }
  });
  const flush = () => {
    child.stdin.write(unsent);
    unsent = "";
  };
  const send = (method, params) =>
    new Promise((resolve) => {
      waiting.set(nextId, resolve);
      if (unsent === "") process.nextTick(flush);
      unsent += `${request(revision, nextId++, method, params)}\n`;
    });
  if (revision !== STATELESS) {
    await send("initialize", {
      protocolVersion: revision,
      capabilities: {},
      clientInfo: { name: "bench", version: "0" },
    });
    child.stdin.write('{"jsonrpc":"2.0","method":"notifications/initialized"}\n');
  }
  return send;
}

export function portOf(child) {
  return new Promise((resolve) => {
    child.stderr.on("data", function look(text) {
      const port = /127\.0\.0\.1:(\d+)\/mcp/.exec(text)?.[1];
      if (port) child.stderr.off("data", look);
      if (port) resolve(Number(port));
    });
  });
}

/** As `overStdio`, on one kept-alive connection with one request at a time. */
export async function overHttp(port, revision) {
  const socket = net.connect({ port, host: "127.0.0.1", noDelay: true }).setEncoding("latin1");
  await once(socket, "connect");
  let [unread, onReply] = ["", undefined];
  socket
    .on("error", () => {})
    .on("data", (text) => {
      unread += text;
      const bodyStart = unread.indexOf("\r\n\r\n") + 4;
      const length = /content-length: (\d+)/i.exec(unread)?.[1];
      if (bodyStart < 4 || (length ? unread.length < bodyStart + Number(length) : !unread.endsWith("0\r\n\r\n")))
        return;
      // This also finds the message inside a chunk or an event.
      const reply = JSON.parse(unread.slice(unread.indexOf("{", bodyStart), unread.lastIndexOf("}") + 1));
      unread = "";
      onReply(reply.result ?? reply);
    });
  const head = `POST /mcp HTTP/1.1\r\nHost: 127.0.0.1:${port}\r\nContent-Type: application/json\r\nAccept: application/json, text/event-stream\r\nMCP-Protocol-Version: ${revision}`;
  const send = (method, params) =>
    new Promise((resolve) => {
      onReply = resolve;
      const body = request(revision, 1, method, params);
      socket.write(
        `${head}\r\nMcp-Method: ${method}\r\nMcp-Name: ${params.name}\r\nContent-Length: ${body.length}\r\n\r\n${body}`,
      );
    });
  return Object.assign(send, { close: () => socket.destroy() });
}
