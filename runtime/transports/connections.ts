// Keeps a listener's connections within their limit, and within the descriptors that the system gives.
import fs from "node:fs";
import type { Socket } from "node:net";
import { RpcCode, RpcError } from "../contract/errors.js";

/** No system gives a process fewer than twice this. */
const SURELY_ALLOWED = 128;
/** The rest is for files, programs and requests. */
const SHARE_OF_DESCRIPTORS = 0.7;

export class Connections {
  /** Oldest first. */
  readonly all = new Set<Socket>();
  readonly #written = new WeakMap<Socket, number>();
  #allowed: number | undefined;

  /** `isIdle` says whether a client loses nothing if its connection is closed. */
  constructor(
    private readonly limit: number,
    private readonly isIdle: (socket: Socket) => boolean,
  ) {}

  /** Gives the refusal, if there is no room for it. */
  add(socket: Socket): RpcError | undefined {
    const limit = this.all.size < SURELY_ALLOWED ? this.limit : (this.#allowed ??= Math.min(this.limit, bySystem()));
    if (this.all.size >= limit) {
      const oldest = this.#oldestIdle();
      if (!oldest) {
        const cause = limit < this.limit ? "ulimit -n" : "--max-connections";
        return new RpcError(RpcCode.busy, `This server has reached its limit of ${limit} connections (${cause}).`);
      }
      this.all.delete(oldest.destroy());
    }
    this.all.add(socket.once("close", () => this.all.delete(socket)));
    return undefined;
  }

  /** One that has been used since it was last looked at goes to the back, as a busy one does. */
  #oldestIdle(): Socket | undefined {
    let left = 2 * this.all.size;
    for (const socket of this.all) {
      if (left-- === 0) break;
      if (this.isIdle(socket) && socket.bytesWritten === (this.#written.get(socket) ?? 0)) return socket;
      this.#written.set(socket, socket.bytesWritten);
      this.all.delete(socket);
      this.all.add(socket);
    }
    return undefined;
  }
}

/** Says why, and frees the descriptor soon whatever the client does. */
export function turnAway(socket: Socket, text: string): void {
  socket
    .on("error", () => {})
    .resume()
    .end(text);
  setTimeout(() => socket.destroy(), 100).unref();
}

/** Only Linux tells. Elsewhere Node raises the limit to more than the default needs. */
function bySystem(): number {
  try {
    const [, most] = /^Max open files +(\d+)/m.exec(fs.readFileSync("/proc/self/limits", "latin1"))!;
    return Math.floor(Number(most) * SHARE_OF_DESCRIPTORS);
  } catch {
    return Infinity;
  }
}
