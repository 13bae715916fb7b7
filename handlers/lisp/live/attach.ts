import net from "node:net";
import { ToolError } from "toolwright/runtime";

const ADDRESS = /^(?:127\.0\.0\.1|localhost):(\d{1,5})\/([0-9a-f]{32})$/;
const GREETING_MS = 10_000;
const REMEDY = "Call (toolwright:start-listener) in the image, and start the server with the address that it prints.";

/** Connects to a person's own image. No message repeats the address, which holds the secret. */
export function attach(address: string): Promise<net.Socket> {
  return new Promise((resolve, reject) => {
    const refuse = (problem: string): void => reject(new ToolError(`${problem} ${REMEDY}`, { code: "attach-failed" }));
    const [, port, secret] = ADDRESS.exec(address.trim()) ?? [];
    if (!port || Number(port) > 65_535) return refuse("The address of --lisp-attach must be 127.0.0.1:PORT/SECRET.");

    const socket = net.connect({ host: "127.0.0.1", port: Number(port), noDelay: true, timeout: GREETING_MS });
    const fail = (problem: string): void => {
      socket.destroy();
      refuse(problem);
    };
    const onRefusal = (): void => fail(`What listens on port ${port} did not accept the secret.`);
    socket.on("error", (error: NodeJS.ErrnoException) =>
      error.code === "ECONNREFUSED" ? fail(`No Lisp image listens on port ${port}.`) : onRefusal(),
    );
    socket.once("timeout", onRefusal).once("end", onRefusal);
    socket.once("data", (greeting) => {
      if (String(greeting).trim() !== "welcome") return onRefusal();
      socket.setTimeout(0).off("end", onRefusal);
      resolve(socket);
    });
    socket.write(`${secret}\n`);
  });
}
