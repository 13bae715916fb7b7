import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import { isHttp, listenOnLoopback } from "./common.mjs";
import { withTools } from "./zod-tools.mjs";

const makeServer = () => withTools(new McpServer({ name: "bench", version: "0" }));

if (isHttp) {
  const { toNodeHandler } = await import("@modelcontextprotocol/node");
  await listenOnLoopback(toNodeHandler(createMcpHandler(makeServer)));
} else {
  const { serveStdio } = await import("@modelcontextprotocol/server/stdio");
  serveStdio(makeServer);
}
