import { once } from "node:events";
import net from "node:net";
import { FastMCP } from "fastmcp";
import { isHttp } from "./common.mjs";
import { TOOLS } from "./zod-tools.mjs";

const quiet = Object.fromEntries(["debug", "error", "info", "log", "warn"].map((level) => [level, () => {}]));
const server = new FastMCP({ name: "bench", version: "0.0.0", logger: quiet });
for (const { name, config, run } of TOOLS) {
  const { description, inputSchema: parameters, outputSchema } = config;
  server.addTool({
    name,
    description,
    parameters,
    outputSchema,
    execute: async (input) => run(input).structuredContent,
  });
}

if (isHttp) {
  // It cannot say which port it got.
  const probe = net.createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  await server.start({
    transportType: "httpStream",
    httpStream: { host: "127.0.0.1", port, stateless: true, enableJsonResponse: true },
  });
  console.error(`listening on http://127.0.0.1:${port}/mcp`);
} else await server.start({ transportType: "stdio" });
