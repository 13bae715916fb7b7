import { ZodJsonSchemaAdapter } from "@tmcp/adapter-zod";
import { McpServer } from "tmcp";
import { isHttp, listenWithFetch } from "./common.mjs";
import { TOOLS } from "./zod-tools.mjs";

const server = new McpServer(
  { name: "bench", version: "0" },
  { adapter: new ZodJsonSchemaAdapter(), capabilities: { tools: {} } },
);
for (const { name, config, run } of TOOLS)
  server.tool(
    { name, description: config.description, schema: config.inputSchema, outputSchema: config.outputSchema },
    run,
  );

if (isHttp) {
  const transport = new (await import("@tmcp/transport-http")).HttpTransport(server, { path: "/mcp" });
  await listenWithFetch((request) => transport.respond(request));
} else new (await import("@tmcp/transport-stdio")).StdioTransport(server).listen();
