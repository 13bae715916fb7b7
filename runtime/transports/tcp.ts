import net from "node:net";
import { ANONYMOUS } from "../call/caller.js";
import { isRpcError, UsageError } from "../core/errors.js";
import type { Dispatcher } from "../protocol/dispatcher.js";
import { errorReply } from "../protocol/messages.js";
import { type Address, type Listener, listen, refuseOpenDoor, refuseUncheckedScopes, withinGrace } from "./listener.js";
import { StreamTransport } from "./stream.js";

/** A request line starts with a method in capitals. No JSON does. */
const STARTS_AS_HTTP = /^[A-Z]/;

export async function serveTcp(dispatcher: Dispatcher, address: Address): Promise<Listener> {
  const { engine } = dispatcher;
  refuseUncheckedScopes(engine, "TCP cannot check a token. Use --http with --auth-issuer");
  engine.isAudited = true;
  if ((engine.token !== undefined || engine.options.auth) && !engine.options.allowUnauthenticated) {
    throw new UsageError(
      "TCP cannot check a token. Use --http, or pass --allow-unauthenticated to serve TCP without it.",
    );
  }
  const remedy = "TCP has no authentication: use --http with --token, or pass --allow-unauthenticated.";
  refuseOpenDoor(address.host, engine.options.allowUnauthenticated === true, remedy);

  const sockets = new Set<net.Socket>();
  const transports = new Set<StreamTransport>();
  const serve = (socket: net.Socket): void => {
    const connection = dispatcher.connect(ANONYMOUS, engine.sessions.forConnection(ANONYMOUS.id));
    const transport = new StreamTransport(connection, {
      input: socket,
      output: socket,
      write: socket.write.bind(socket),
    });
    transports.add(transport);
    void transport.finished.then(() => {
      transports.delete(transport);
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
    sockets.add(socket);
    socket.on("close", () => sockets.delete(socket)).on("error", () => socket.destroy());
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
      for (const socket of sockets) socket.destroy();
    },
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
