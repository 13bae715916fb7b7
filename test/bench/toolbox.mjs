// MCP Toolbox, with one tool that runs a query.
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import path from "node:path";
import { installIn, ROOT } from "./measure.mjs";

export const TOOLBOX = "MCP Toolbox";

/** Its own program is started, since the package's launcher passes no signal on. */
export async function toolbox(scratch, source, statement) {
  const folder = path.join(ROOT, "test/bench/toolbox");
  installIn(folder);
  const program = path.join(folder, `node_modules/@toolbox-sdk/server-${process.platform}-${process.arch}/bin/toolbox`);
  fs.chmodSync(program, 0o755);
  const parameters = [{ name: "id", type: "integer", description: "Its id." }];
  const ticket = {
    kind: `${source.kind}-sql`,
    source: "desk",
    description: "Read a ticket.",
    parameters,
    statement,
  };
  const config = path.join(scratch, `${source.kind}.yaml`);
  fs.writeFileSync(config, JSON.stringify({ sources: { desk: source }, tools: { ticket } }));
  const listener = net.createServer().listen(0, "127.0.0.1");
  await once(listener, "listening");
  const { port } = listener.address();
  await once(listener.close(), "close");
  const listening = (child) =>
    new Promise((resolve) => child.stdout.on("data", (text) => text.includes("ready to serve") && resolve(port)));
  const args = ["--config", config, "--disable-version-check"];
  return {
    program,
    args,
    stdioArgs: ["--stdio"],
    httpArgs: ["--port", String(port)],
    listening,
    revision: "2025-06-18",
  };
}
