import { spawn } from "node:child_process";
import { once } from "node:events";
import { onTestFinished } from "vitest";

/** Starts a generated server, given as its file or as a list with Node's own flags first. `close` ends it. */
export function spawnServer(server, args = [], { env, cwd, node = process.execPath } = {}) {
  const child = spawn(node, [server, args].flat(), { env: { ...process.env, ...env }, cwd });
  const running = {
    child,
    stderr: "",
    exited: once(child, "close").then(([code, signal]) => code ?? signal),
    /** The records of the operator's log that have this event. */
    logged: (event) =>
      running.stderr
        .split("\n")
        .slice(0, -1)
        .filter((line) => line.startsWith('{"time"'))
        .map((line) => JSON.parse(line))
        .filter((record) => record.event === event),
    async close() {
      child.kill("SIGTERM");
      const impatience = setTimeout(() => child.kill("SIGKILL"), 3000);
      await running.exited;
      clearTimeout(impatience);
    },
  };
  child.stdin.on("error", () => {});
  child.stderr.setEncoding("utf8").on("data", (text) => (running.stderr += text));
  return running;
}

/** Starts a server on a free loopback port, and resolves once it listens. */
export async function listen(server, transport, args = [], options = {}) {
  const running = spawnServer(server, [`--${transport}`, "--port", "0", ...args], options);
  running.url = await new Promise((resolve, reject) => {
    running.child.stderr.on("data", () => {
      const address = /listening on (\S+)\n/.exec(running.stderr)?.[1];
      if (address) resolve(address);
    });
    void running.exited.then((status) => reject(new Error(`The server ended with ${status}: ${running.stderr}`)));
  });
  return running;
}

/** Closes something when the current test ends. */
export function forThisTest(closable) {
  onTestFinished(() => closable.close());
  return closable;
}
