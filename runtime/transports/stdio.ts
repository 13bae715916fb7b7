import type { Dispatcher } from "../protocol/dispatcher.js";
import { type Listener, withinGrace } from "./listener.js";
import { StreamTransport } from "./stream.js";

export function serveStdio(dispatcher: Dispatcher): Listener {
  const { engine } = dispatcher;
  const { stdin, stdout } = process;
  const write = stdout.write.bind(stdout);
  engine.beforeHandlers.push(async () => (await import("./stray-output.js")).keepOffStdout());
  const principal = engine.catalog.localPrincipal;
  const connection = dispatcher.connect(principal, engine.sessions.forConnection(principal.id));
  const transport = new StreamTransport(connection, { input: stdin, output: stdout, write });
  return {
    url: "stdio:",
    ended: transport.finished,
    stopListening() {},
    async close() {
      transport.endInput();
      await withinGrace(transport.finished);
      stdin.destroy();
    },
  };
}
