import net from "node:net";
import { ANONYMOUS } from "../contract/principal.js";
import { isRpcError } from "../contract/errors.js";
import type { Dispatcher } from "../protocol/dispatcher.js";
import { errorReply } from "../protocol/messages.js";
import { Backlog, crowdedOut } from "../protocol/backlog.js";
import { Connections, turnAway } from "./connections.js";
import { type Address, type Listener, listen, withinGrace } from "./listener.js";
import { type Streams, StreamTransport } from "./stream.js";

/** A request line starts with a method in capitals. No JSON does. */
const STARTS_AS_HTTP = /^[A-Z]/;

export async function serveTcp(dispatcher: Dispatcher, address: Address): Promise<Listener> {
  dispatcher.open({ transport: "tcp", host: address.host });
  const { limits, sessions } = dispatcher.parts;

  /** They have a session, which would end with them. */
  const heard = new WeakSet<net.Socket>();
  const connections = new Connections(limits.maxConnections, (socket) => !heard.has(socket));
  const transports = new Set<StreamTransport>();
  const [unfinished, unsent] = [Backlog.ofInput(limits), Backlog.ofOutput(limits)];
  /** Those that have not sent one whole message, oldest first. */
  const unheard = new Set<StreamTransport>();
  const serve = (socket: net.Socket): void => {
    if (sessions.size >= limits.maxSessions) closeOldest(unheard);
    const connection = dispatcher.connectStream(ANONYMOUS);
    const dropLine = (): void => transport.dropUnfinished(crowdedOut());
    const transport = new StreamTransport(connection, dispatcher.parts.limits, {
      input: socket,
      output: socket,
      write: writerOf(socket, unsent),
      onRead(heldBytes, hasTaken) {
        if (hasTaken) {
          heard.add(socket);
          unheard.delete(transport);
          unfinished.release(dropLine);
        }
        if (heldBytes > 0) unfinished.hold(dropLine, heldBytes);
        else unfinished.release(dropLine);
      },
    });
    transports.add(transport);
    unheard.add(transport);
    void transport.finished.then(() => {
      transports.delete(transport);
      unheard.delete(transport);
      unfinished.release(dropLine);
      socket.destroySoon();
    });
  };
  // A client may close its sending side and still wait for replies.
  const server = net.createServer({
    allowHalfOpen: true,
    noDelay: true,
    keepAlive: true,
    keepAliveInitialDelay: 60_000,
  });
  server.on("connection", (socket) => {
    const refusal = connections.add(socket);
    if (refusal) return turnAway(socket, `${errorReply(null, refusal).json}\n`);
    socket.on("error", () => socket.destroy());
    void firstBytes(socket).then((bytes) => {
      // A web page can post to any port, and its body would be read as messages.
      if (!bytes || STARTS_AS_HTTP.test(bytes.toString("latin1", 0, 1))) return void socket.destroy();
      try {
        serve(socket);
      } catch (error) {
        if (!isRpcError(error)) throw error;
        socket.resume().end(`${errorReply(null, error).json}\n`);
        socket.on("end", () => socket.destroy());
      }
    });
  });
  return {
    url: `tcp://${await listen(server, address)}`,
    stopListening: () => void server.close(),
    async close() {
      for (const transport of transports) transport.endInput();
      await withinGrace(Promise.all(Array.from(transports, (transport) => transport.finished)));
      for (const socket of connections.all) socket.destroy();
    },
  };
}

function closeOldest(transports: Set<StreamTransport>): void {
  const [oldest] = transports;
  if (oldest && transports.delete(oldest)) oldest.close();
}

/** Keeps the backlog told of what the client has not read. */
function writerOf(socket: net.Socket, unsent: Backlog): Streams["write"] {
  const evict = (): void => void socket.destroy();
  const note = (): void => {
    if (socket.writableLength > 0 && !socket.destroyed) unsent.hold(evict, socket.writableLength);
  };
  socket.once("close", () => unsent.release(evict));
  return (text, done) => {
    socket.write(text, () => {
      // The client has read something, so its time starts again.
      unsent.release(evict);
      note();
      done();
    });
    note();
  };
}

/** Looks at what comes first and leaves it in the stream. Undefined if the client sends nothing. */
function firstBytes(socket: net.Socket): Promise<Buffer | undefined> {
  return new Promise((resolve) => {
    socket.once("end", () => resolve(undefined));
    socket.once("data", (bytes: Buffer) => {
      socket.pause().unshift(bytes);
      resolve(bytes);
    });
  });
}
