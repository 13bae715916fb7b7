// `dev --inspect`. Servers overlap at a swap, so the port passes from one to the next.
import inspector from "node:inspector";
import net from "node:net";
import { setTimeout as sleep } from "node:timers/promises";

const HOST = "127.0.0.1";
const RETRY_MS = 50;
const PATIENCE = 40;

let wanted: number | undefined;

export async function inspectAt(port: number | undefined): Promise<void> {
  wanted = port;
  if (port === undefined) return inspector.close();
  // A server that stands at a breakpoint keeps the port until it goes on.
  for (let tries = 1; !(await isFree(port)); tries++) {
    if (tries === PATIENCE)
      process.stderr.write(`Port ${port} is in use, so the debugger waits. Pick another with --inspect-port.\n`);
    await sleep(RETRY_MS, undefined, { ref: false });
    if (wanted !== port) return;
  }
  if (wanted === port) inspector.open(port, HOST);
}

function isFree(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const probe = net.createServer().on("error", () => resolve(false));
    probe.listen(port, HOST, () => probe.close(() => resolve(true)));
  });
}
