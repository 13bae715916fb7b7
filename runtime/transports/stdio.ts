import type { Modules } from "../core/modules.js";
import type { Dispatcher } from "../protocol/dispatcher.js";
import { type Listener, withinGrace } from "./listener.js";
import { StreamTransport } from "./stream.js";

export function serveStdio(dispatcher: Dispatcher, modules: Modules): Listener {
  dispatcher.open({ transport: "stdio" });
  const { stdin, stdout } = process;
  const write = stdout.write.bind(stdout);
  modules.before(async () => (await import("./stray-output.js")).keepOffStdout());
  const connection = dispatcher.connectStream(dispatcher.parts.catalog.localPrincipal);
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
