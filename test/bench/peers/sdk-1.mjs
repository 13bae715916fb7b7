import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { isHttp, listenOnLoopback } from "./common.mjs";
import { withTools } from "./zod-tools.mjs";

const makeServer = () => withTools(new McpServer({ name: "bench", version: "0" }));

if (isHttp) {
  const { StreamableHTTPServerTransport } = await import("@modelcontextprotocol/sdk/server/streamableHttp.js");
  await listenOnLoopback(async (request, response) => {
    const server = makeServer();
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined, enableJsonResponse: true });
    response.on("close", () => void server.close());
    await server.connect(transport);
    await transport.handleRequest(request, response);
  });
} else {
  const { StdioServerTransport } = await import("@modelcontextprotocol/sdk/server/stdio.js");
  await makeServer().connect(new StdioServerTransport());
}
