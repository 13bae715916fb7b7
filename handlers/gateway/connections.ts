// The session's connection to each configured server.
import { createHash } from "node:crypto";
import { type ReadOnlyContext, ToolError } from "toolwright/runtime";
import { findUpstream, type Upstream, upstreamFor } from "toolwright/upstream";
import type { GatewayServices } from "../../generated/types.js";
import type { ConfiguredServer } from "./servers.js";

export type GatewayContext = ReadOnlyContext<unknown, GatewayServices>;

const CONNECTIONS = "gateway://connections";

export async function serversOf({ services, workspace }: GatewayContext): Promise<ConfiguredServer[]> {
  const root = services.needsWorkspace ? await workspace.findRoot().catch(ignoreForeignRoot) : undefined;
  return services.serversIn(root?.path);
}

/** A client on another machine offers roots that are not here. */
function ignoreForeignRoot(error: unknown): undefined {
  if ((error as ToolError).code !== "not-found") throw error;
  return undefined;
}

export function connectionTo(ctx: GatewayContext, name: string): Upstream | undefined {
  const key = ctx.session.get<string>(`gateway/${name}`);
  return key === undefined ? undefined : findUpstream(ctx, key);
}

export async function reach(ctx: GatewayContext, name: string): Promise<ConfiguredServer & { upstream: Upstream }> {
  const server = serverNamed(await serversOf(ctx), name);
  const target = server.target();
  // An entry that names the workspace is another server once the workspace has moved.
  const launch = JSON.stringify({ ...target, defaultCwd: undefined });
  const key = `gateway/${name}/${createHash("sha256").update(launch).digest("hex")}`;
  const earlier = connectionTo(ctx, name);
  const upstream = upstreamFor(ctx, key, name, () => target);
  ctx.session.set(`gateway/${name}`, key);
  const { changed } = ctx;
  upstream.onChange = () => changed(CONNECTIONS);
  if (earlier !== upstream) await earlier?.close();
  return { ...server, upstream };
}

function serverNamed(servers: readonly ConfiguredServer[], name: string): ConfiguredServer {
  const server = servers.find((each) => each.name === name);
  if (server?.isEnabled) return server;
  const names = servers.filter((each) => each.isEnabled).map((each) => each.name);
  const otherwise =
    servers.length > 0 ? "None is switched on." : "None is configured: start the gateway with --gateway-config FILE.";
  const hint = names.length > 0 ? `The servers are: ${names.join(", ")}.` : otherwise;
  throw new ToolError(`"${name}" is ${server ? "switched off in the config" : "not a server"}. ${hint}`, {
    code: "unknown-server",
  });
}
