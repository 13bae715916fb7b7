import { type ReadOnlyContext, result, ToolError } from "toolwright/runtime";
import { findUpstream, type Upstream, type UpstreamTool, upstreamFor } from "toolwright/upstream";
import type * as types from "../../generated/types.js";
import type { ConfiguredServer } from "./servers.js";

type GatewayContext = ReadOnlyContext<unknown, types.GatewayServices>;

const CONNECTIONS = "gateway://connections";

const keyOf = (name: string): string => `gateway/${name}`;

function serverNamed({ services }: GatewayContext, name: string): ConfiguredServer {
  const server = services.servers.find((each) => each.name === name);
  if (server?.isEnabled) return server;
  const names = services.servers.filter((each) => each.isEnabled).map((each) => each.name);
  const hint =
    names.length > 0
      ? `The servers are: ${names.join(", ")}.`
      : "None is configured: start the gateway with --gateway-config FILE.";
  throw new ToolError(`"${name}" is ${server ? "switched off in the config" : "not a server"}. ${hint}`, {
    code: "unknown-server",
  });
}

function upstreamOf(ctx: GatewayContext, server: ConfiguredServer): Upstream {
  const upstream = upstreamFor(ctx, keyOf(server.name), server.name, () => server.target());
  const { changed } = ctx;
  upstream.onChange = () => changed(CONNECTIONS);
  return upstream;
}

async function toolsOf(ctx: GatewayContext, name: string): Promise<UpstreamTool[]> {
  const server = serverNamed(ctx, name);
  return (await upstreamOf(ctx, server).tools()).filter((tool) => server.allows(tool.name));
}

function rowsOf(ctx: GatewayContext): types.McpServersOutput["servers"] {
  return ctx.services.servers
    .filter((server) => server.isEnabled)
    .map(({ name, shown }) => {
      const tools = findUpstream(ctx, keyOf(name))?.toolCount;
      return { name, ...shown, connected: tools !== undefined, tools };
    });
}

export const servers: types.McpServersHandler = (_input, ctx) => ({ servers: rowsOf(ctx) });

export const connections: types.GatewayConnectionsResourceHandler = (_input, ctx) =>
  rowsOf(ctx).flatMap(({ name, transport, connected, tools }) => (connected ? { name, transport, tools } : []));

export const tools: types.McpToolsHandler = async ({ server }, ctx) => ({
  server,
  tools: (await toolsOf(ctx, server)).map(({ name, description = "", inputSchema, outputSchema, annotations }) => ({
    name,
    description,
    input_schema: inputSchema,
    output_schema: outputSchema,
    annotations,
  })),
});

export const connect: types.McpConnectHandler = async ({ server }, ctx) => ({
  server,
  connected: true,
  tools: (await toolsOf(ctx, server)).length,
});

export const disconnect: types.McpDisconnectHandler = async ({ server }, ctx) => ({
  server,
  result: (await findUpstream(ctx, keyOf(server))?.close()) ? "stopped" : "unknown",
});

export const call: types.McpCallHandler = async ({ server: name, tool, args }, ctx) => {
  const server = serverNamed(ctx, name);
  if (!server.allows(tool))
    throw new ToolError(`The config leaves "${tool}" out of ${name}.`, { code: "unknown-tool" });
  const upstream = upstreamOf(ctx, server);
  const { content, structuredContent, isError } = await upstream.call(ctx, tool, args, server.timeoutSeconds);
  if (!isError) {
    const blocks =
      content.length === 0 && structuredContent
        ? [{ type: "text" as const, text: JSON.stringify(structuredContent) }]
        : content;
    return result({
      content: blocks,
      data: {
        server: name,
        tool,
        content: content.map((block) => ({ ...block })),
        structured_content: structuredContent,
        is_error: false,
      },
    });
  }
  const listed = (await upstream.tools().catch(() => [])).find((each) => each.name === tool);
  return result({
    content: [...content, JSON.stringify({ server: name, tool, is_error: true, input_schema: listed?.inputSchema })],
    isError: true,
  });
};
