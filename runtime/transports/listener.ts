import type { AddressInfo, Server } from "node:net";
import type { Engine } from "../core/engine.js";
import { errorCode, errorMessage, UsageError } from "../contract/errors.js";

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

export function isLoopback(host: string): boolean {
  return /^(localhost|(::ffff:)?127(\.\d{1,3}){3}|::1|\[::1\])$/i.test(host);
}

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

export function refuseOpenDoor(host: string, isAllowed: boolean, remedy: string): void {
  if (isLoopback(host) || isAllowed) return;
  throw new UsageError(`Listening on ${host} would let anyone who reaches it run every tool. ${remedy}`);
}

export function refuseUncheckedScopes({ catalog }: Engine, remedy: string): void {
  const scoped = [...catalog.tools.values(), ...catalog.resources, ...catalog.prompts].find((entry) => entry.scopes);
  if (!scoped) return;
  const problem = `"${scoped.name}" has scopes, and this server has no way to check them.`;
  throw new UsageError(`${problem} ${remedy}, or leave its group out with --groups.`);
}
