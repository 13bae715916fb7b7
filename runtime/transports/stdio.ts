import type { Modules } from "../core/modules.js";
import type { CoreLimits } from "../core/options.js";
import type { Dispatcher } from "../protocol/dispatcher.js";
import { type Listener, withinGrace } from "./listener.js";
import { type StreamClient, StreamTransport } from "./stream.js";

export function serveStdio(dispatcher: Dispatcher, modules: Modules): Listener {
  dispatcher.open({ transport: "stdio" });
  modules.before(async () => (await import("./stray-output.js")).keepOffStdout());
  return stdioListener(dispatcher.parts.limits, dispatcher.connectStream(dispatcher.parts.catalog.localPrincipal));
}

export function stdioListener(limits: CoreLimits, connection: StreamClient): Listener {
  const { stdin, stdout } = process;
  const write = stdout.write.bind(stdout);
  const transport = new StreamTransport(connection, limits, { input: stdin, output: stdout, write });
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
