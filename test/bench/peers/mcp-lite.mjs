import { McpServer, StreamableHttpTransport } from "mcp-lite";
import { z } from "zod";
import { listenWithFetch } from "./common.mjs";
import { TOOLS } from "./zod-tools.mjs";

const server = new McpServer({ name: "bench", version: "0", schemaAdapter: (schema) => z.toJSONSchema(schema) });
for (const { name, config, run } of TOOLS) server.tool(name, { ...config, handler: run });
await listenWithFetch(new StreamableHttpTransport().bind(server));
