import { ANONYMOUS } from "../call/caller.js";
import type { Dispatcher } from "../protocol/dispatcher.js";
import { type Listener, withinGrace } from "./listener.js";
import { StreamTransport } from "./stream.js";

export function serveStdio(dispatcher: Dispatcher): Listener {
  const { engine } = dispatcher;
  const { stdin, stdout } = process;
  const write = stdout.write.bind(stdout);
  engine.beforeHandlers.push(async () => (await import("./stray-output.js")).keepOffStdout());
  const connection = dispatcher.connect(ANONYMOUS, engine.sessions.forConnection(ANONYMOUS.id));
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
