import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import { listenOnLoopback, withTools } from "./zod-tools.mjs";

const makeServer = () => withTools(new McpServer({ name: "bench", version: "0" }));

if (process.argv.includes("--http")) {
  const { toNodeHandler } = await import("@modelcontextprotocol/node");
  await listenOnLoopback(toNodeHandler(createMcpHandler(makeServer)));
} else {
  const { serveStdio } = await import("@modelcontextprotocol/server/stdio");
  serveStdio(makeServer);
}
