// `--redis`: several processes as one server. They join when they first serve HTTP.
import type { ListedTool } from "../../contract/definition.js";
import { UsageError } from "../../contract/errors.js";
import type { FlagSet } from "../../contract/flags.js";
import { lazy } from "../../contract/lazy.js";
import type { Plugin } from "../../protocol/http/plugin.js";
import type { SharedResults } from "../results/store.js";
import type { TaskStore } from "../tasks/task.js";
import type { Joined, ReplicaOptions, ReplicaParts } from "./join.js";

export type { ReplicaOptions };

export const replicaFlags: FlagSet<ReplicaOptions> = {
  flags: [
    {
      name: "redis",
      value: "URL",
      help: "Share tasks, sessions and notices with replicas (or MCP_REDIS_URL)",
      needs: "http",
    },
    { name: "replica", value: "NAME", help: "This replica's name, which starts its handles", needs: "http" },
  ],
  read(given, env) {
    if (given.has("replica") && !given.has("redis") && !env.MCP_REDIS_URL)
      throw new UsageError("--replica goes with --redis.");
    return {
      redis: given.last("redis") ?? ((given.has("http") && env.MCP_REDIS_URL) || undefined),
      replica: given.last("replica"),
    };
  },
};

export function replicas(
  core: ReplicaParts,
  options: ReplicaOptions,
): Plugin & { taskStore: () => TaskStore | undefined; results?: () => SharedResults | undefined } {
  if (!options.redis) return { taskStore: () => undefined };
  const { catalog } = core;
  let joining: (() => Promise<Joined>) | undefined;
  let joined: Joined | undefined;
  // Clients then repeat the handle as Mcp-Param-Session, where a proxy can see it.
  const withSessionHeader = (tool: ListedTool): ListedTool => {
    if (catalog.isStateful(catalog.tools.get(tool.name)!))
      tool.inputSchema.properties!.session!["x-mcp-header"] = "Session";
    return tool;
  };
  return {
    async http(_opening, dispatcher) {
      joined = await (joining ??= lazy(async () => (await import("./join.js")).join(core, options, dispatcher)))();
      return { sessions: joined.sessions };
    },
    taskStore: () => joined?.tasks,
    results: () => joined?.results,
    requestState: () => joined?.requestState,
    probes: { redis: () => joined?.link.isConnected === true },
    adaptTools: (tools) => tools.map(withSessionHeader),
    // Without this header, a call only risks reaching the wrong replica.
    mirrored: (expected, headers) =>
      headers["mcp-param-session"] === undefined ? expected : [...expected, { name: "Session", path: ["session"] }],
    stages: {
      input: (tool) =>
        catalog.isStateful(tool) && ((call, next) => joined?.affinity.checkHandle(call, next) ?? next(call)),
      session: (tool) =>
        catalog.isTiedToProcess(tool) && ((call, next) => joined?.affinity.checkSession(call, next) ?? next(call)),
    },
  };
}
