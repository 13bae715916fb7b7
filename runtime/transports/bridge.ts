import net from "node:net";
import { errorMessage } from "../contract/errors.js";
import type { Address } from "./listener.js";

/** Joins this process's stdio to a server on TCP. Resolves when the host leaves, and rejects if the server does. */
export function bridge({ host, port }: Address): Promise<void> {
  const { stdin, stdout } = process;
  return new Promise((resolve, reject) => {
    const socket = net.connect({ host, port, noDelay: true });
    socket.on("connect", () => stdin.pipe(socket).pipe(stdout, { end: false }));
    stdout.on("error", () => resolve());
    socket.on("error", (error) => {
      reject(new Error(`Cannot reach ${host}:${port} (${errorMessage(error)}). Is the server running with --tcp?`));
    });
    socket.on("end", () => {
      stdout.write("", () =>
        stdin.readableEnded ? resolve() : reject(new Error(`${host}:${port} closed the connection.`)),
      );
    });
  });
}
