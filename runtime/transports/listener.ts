import type { AddressInfo, Server } from "node:net";

import { errorCode, errorMessage } from "../contract/errors.js";

export interface Address {
  host: string;
  port: number;
}

/** A transport that has been started. */
export interface Listener {
  /** Where clients reach it, such as `http://127.0.0.1:3000/mcp`. */
  readonly url: string;
  /** Resolves if the transport ends by itself, as stdio does with its input. */
  readonly ended?: Promise<void>;
  /** Takes no more connections. */
  stopListening(): void;
  /** Sends what is left and ends every connection. */
  close(): Promise<void>;
}

/** A client that does not read its last reply is not waited for longer than this. */
const CLOSE_GRACE_MS = 2000;

export function withinGrace(work: Promise<unknown>): Promise<void> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, CLOSE_GRACE_MS);
    void work.finally(() => {
      clearTimeout(timer);
      resolve();
    });
  });
}

/** Listens, and gives the host and port as a URL has them. */
export function listen(server: Server, { host, port }: Address): Promise<string> {
  return new Promise((resolve, reject) => {
    server.once("error", (error) => {
      const cause =
        errorCode(error) === "EADDRINUSE" ? "the port is in use. Pick another with --port." : errorMessage(error);
      reject(new Error(`Cannot listen on ${host}:${port}: ${cause}`, { cause: error }));
    });
    server.listen(port, host, () => {
      resolve(`${host.includes(":") ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`);
    });
  });
}
