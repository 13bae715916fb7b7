// Lets a real driver reach an embedded database. That has one session, so connections take turns, a transaction each.
import type { Socket } from "node:net";
import type { PGlite } from "./embedded.js";

const [SSL_REQUEST, CANCEL_REQUEST] = [80877103, 80877102];
/** AuthenticationOk, BackendKeyData and ReadyForQuery. */
const WELCOME = Buffer.from("R\0\0\0\x08\0\0\0\0K\0\0\0\x0c\0\0\0\x01\0\0\0\x01Z\0\0\0\x05I", "latin1");
const IDLE = "I".charCodeAt(0);

export class SharedSession {
  #lastTurn = Promise.resolve();

  /** `beforeTurn` is SQL that runs before each transaction. */
  constructor(
    readonly database: PGlite,
    private readonly beforeTurn: string,
  ) {}

  /** Resolves with a function that ends the turn. */
  async takeTurn(): Promise<() => void> {
    const earlier = this.#lastTurn;
    let pass!: () => void;
    this.#lastTurn = new Promise((resolve) => (pass = resolve));
    await earlier;
    return pass;
  }

  async serve(socket: Socket): Promise<void> {
    let endTurn: (() => void) | undefined;
    try {
      for await (const request of requestsOn(socket)) {
        if (!endTurn) {
          endTurn = await this.takeTurn();
          await this.database.exec(this.beforeTurn);
        }
        // The bytes are lent only until the next request.
        const reply = Buffer.from(await this.database.execProtocolRaw(request));
        socket.write(reply);
        if (reply.at(-1) !== IDLE) continue;
        endTurn();
        endTurn = undefined;
      }
    } catch {
      // The server under test has gone, or reports the lost connection itself.
    }
    socket.destroy();
    if (endTurn) await this.database.exec("rollback").finally(endTurn);
  }
}

/** Each is all the messages up to a Sync or a simple query. The start of a connection is answered here. */
async function* requestsOn(socket: Socket): AsyncGenerator<Buffer> {
  let [unread, scanned, hasStarted] = [Buffer.alloc(0), 0, false];
  for await (const chunk of socket) {
    unread = Buffer.concat([unread, chunk as Buffer]);
    if (!hasStarted) {
      if (unread.length < 8 || unread.length < unread.readInt32BE(0)) continue;
      const code = unread.readInt32BE(4);
      if (code === CANCEL_REQUEST) return;
      hasStarted = code !== SSL_REQUEST;
      socket.write(hasStarted ? WELCOME : "N");
      unread = Buffer.alloc(0);
    }
    while (unread.length >= scanned + 5 && unread.length > scanned + unread.readInt32BE(scanned + 1)) {
      const kind = String.fromCharCode(unread[scanned]!);
      scanned += 1 + unread.readInt32BE(scanned + 1);
      if (kind === "X") return;
      if (kind !== "S" && kind !== "Q") continue;
      yield unread.subarray(0, scanned);
      [unread, scanned] = [unread.subarray(scanned), 0];
    }
  }
}
