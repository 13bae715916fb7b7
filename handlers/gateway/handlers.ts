import { result, ToolError } from "toolwright/runtime";
import type { UpstreamTool } from "toolwright/upstream";
import type * as types from "../../generated/types.js";
import { connectionTo, type GatewayContext, reach, serversOf } from "./connections.js";

async function toolsOf(server: Awaited<ReturnType<typeof reach>>): Promise<UpstreamTool[]> {
  return (await server.upstream.tools()).filter((tool) => server.allows(tool.name));
}

async function rowsOf(ctx: GatewayContext): Promise<types.McpServersOutput["servers"]> {
  return (await serversOf(ctx))
    .filter((server) => server.isEnabled)
    .map(({ name, shown }) => {
      const tools = connectionTo(ctx, name)?.toolCount;
      return { name, ...shown, connected: tools !== undefined, tools };
    });
}

export const servers: types.McpServersHandler = async (_input, ctx) => ({ servers: await rowsOf(ctx) });

export const connections: types.GatewayConnectionsResourceHandler = async (_input, ctx) =>
  (await rowsOf(ctx)).flatMap(({ name, transport, connected, tools }) => (connected ? { name, transport, tools } : []));

export const tools: types.McpToolsHandler = async ({ server: name }, ctx) => {
  const server = await reach(ctx, name);
  const listed = await toolsOf(server);
  const { instructions, capabilities } = await server.upstream.info();
  const offers = (["resources", "prompts", "completions"] as const).filter((each) => capabilities[each]);
  return {
    server: name,
    instructions,
    offers: offers.length > 0 ? offers : undefined,
    tools: listed.map((tool) => ({
      name: tool.name,
      title: tool.title,
      description: tool.description ?? "",
      input_schema: tool.inputSchema,
      output_schema: tool.outputSchema,
      annotations: tool.annotations,
    })),
  };
};

export const connect: types.McpConnectHandler = async ({ server }, ctx) => ({
  server,
  connected: true,
  tools: (await toolsOf(await reach(ctx, server))).length,
});

export const disconnect: types.McpDisconnectHandler = async ({ server }, ctx) => ({
  server,
  result: (await connectionTo(ctx, server)?.close()) ? "stopped" : "unknown",
});

export const call: types.McpCallHandler = async ({ server: name, tool, args }, ctx) => {
  const server = await reach(ctx, name);
  if (!server.allows(tool))
    throw new ToolError(`The config leaves "${tool}" out of ${name}.`, { code: "unknown-tool" });
  const { upstream, timeoutSeconds } = server;
  const { content, structuredContent, isError = false } = await upstream.call(ctx, tool, args, timeoutSeconds);
  const data = {
    server: name,
    tool,
    content: content.map((block) => ({ ...block })),
    structured_content: structuredContent,
    is_error: isError,
  };
  if (!isError) {
    const isDataOnly = content.length === 0 && structuredContent;
    return result({ content: isDataOnly ? JSON.stringify(structuredContent) : content, data });
  }
  const listed = (await upstream.tools().catch(() => [])).find((each) => each.name === tool);
  const failure = { ...data, input_schema: listed?.inputSchema };
  // The blocks come first as they are, so the text that follows them does not repeat them.
  return result({ content: [...content, JSON.stringify({ ...failure, content: undefined })], data: failure, isError });
};
