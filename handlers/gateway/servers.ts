// The servers in a host's file, whichever host's it is.
import fs from "node:fs";
import path from "node:path";
import { ToolError } from "toolwright/runtime";
import type { UpstreamTarget } from "toolwright/upstream";
import type { Config } from "../../generated/types.js";
import { type ConfigFile, type Host, identify } from "./hosts.js";
import { readConfig } from "./read-config.js";
import { claudeProjects, isEntryOff, serverSwitch, toolSwitch } from "./switches.js";
import { targetOf, urlOf } from "./targets.js";
import { asText, badConfig, type Entry, mapOf } from "./values.js";

export interface ConfiguredServer {
  name: string;
  isEnabled: boolean;
  /** As written, and without what could be a secret. */
  shown: { transport: "stdio"; command: string } | { transport: "http"; url: string };
  timeoutSeconds: number;
  allows(tool: string): boolean;
  /** Variables are expanded only now, so that one that is missing costs only its own server. */
  target(): UpstreamTarget;
}

export interface Gateway {
  /** Only a user's file does. A project's file is about the folder that it lies in. */
  needsWorkspace: boolean;
  serversIn(workspace: string | undefined): Promise<ConfiguredServer[]>;
}

const DEFAULT_TIMEOUT_SECONDS = 50;
const HOST_TIMEOUT_SECONDS: Partial<Record<Host, number>> = { cline: 60, codex: 60, gemini: 600, zed: 60 };

export default async function setup({ gatewayConfig }: Config): Promise<Gateway> {
  if (gatewayConfig === undefined) return { needsWorkspace: false, serversIn: async () => [] };
  const file = path.resolve(gatewayConfig);
  const { syntax, data } = await readConfig(file);
  const config = identify(file, syntax, mapOf(data));
  const shared = listsOf(config);
  const known = new Map<string | undefined, ConfiguredServer[]>();
  return {
    needsWorkspace: config.project === undefined,
    async serversIn(workspace) {
      if (!known.has(workspace)) known.set(workspace, await serversOf(config, shared, config.project ?? workspace));
      return known.get(workspace)!;
    },
  };
}

function listsOf({ path: file, root, host }: ConfigFile): unknown[] {
  const underMcp = host === "opencode" ? root.mcp : mapOf(root.mcp).servers;
  const lists = [root.mcpServers, root.servers, root.mcp_servers, root.context_servers, underMcp].filter(Boolean);
  if (lists.length === 0 && root.projects === undefined)
    throw badConfig(`${file}: it has no mcpServers, servers, mcp_servers, context_servers, mcp or mcp.servers.`);
  if (lists.some((list) => mapOf(list) !== list))
    throw badConfig(`${file}: its servers must be a map from each one's name to its entry.`);
  return lists;
}

async function serversOf(
  config: ConfigFile,
  lists: unknown[],
  workspace: string | undefined,
): Promise<ConfiguredServer[]> {
  const [local] = claudeProjects(config.root, [process.cwd(), workspace]);
  const isOff = await serverSwitch(config, workspace);
  return [...new Map([...lists, local?.mcpServers].flatMap((list) => Object.entries(mapOf(list))))]
    .map(([name, written]) => [name, flatten(mapOf(written))] as const)
    .filter(([, entry]) => !isThisGateway(entry, config.path))
    .map(([name, entry]) => {
      const url = urlOf(entry);
      const startTimeoutSeconds =
        positive(entry.startup_timeout_sec) ?? positive(Number(entry.startup_timeout_ms) / 1000);
      return {
        name,
        isEnabled: !isOff(name) && !isEntryOff(entry),
        shown:
          url === undefined
            ? { transport: "stdio", command: asText(entry.command) }
            : { transport: "http", url: url.replace(/\/\/[^/]*@/, "//").replace(/[?#].*/s, "") },
        timeoutSeconds: timeoutOf(config, entry),
        allows: toolSwitch(config, name, entry),
        target() {
          try {
            checkLimits(entry);
            return { ...targetOf(config, entry, workspace), startTimeoutSeconds };
          } catch (error) {
            throw error instanceof ToolError ? badConfig(`${name} cannot be used. ${error.message}`) : error;
          }
        },
      };
    });
}

/** opencode has the program and its arguments in one list, and Zed once had them in a map. */
function flatten(entry: Entry): Entry {
  if (Array.isArray(entry.command)) return { ...entry, command: entry.command[0], args: entry.command.slice(1) };
  const nested = mapOf(entry.command);
  return "path" in nested ? { ...entry, ...nested, command: nested.path } : entry;
}

function timeoutOf({ host, root }: ConfigFile, entry: Entry): number {
  const timeout = Number(entry.timeout);
  // Cline's keys have spread to hosts that count milliseconds, and Roo allows an hour at most. No server starts in 0.1 s.
  const countsSeconds =
    host === "zed" || (host === "cline" && timeout <= 3600) || (host === "unknown" && timeout < 100);
  return (
    positive(entry.tool_timeout_sec) ??
    positive(Number(entry.timeout_ms ?? entry["timeout-ms"]) / 1000) ??
    positive(countsSeconds ? timeout : timeout / 1000) ??
    positive(root.context_server_timeout) ??
    HOST_TIMEOUT_SECONDS[host] ??
    DEFAULT_TIMEOUT_SECONDS
  );
}

function checkLimits(entry: Entry): void {
  const faulty = Object.keys(entry).find(
    (key) => /^((tool|startup)_)?timeout([_-](ms|sec))?$/.test(key) && Number.isNaN(Number(entry[key] ?? 0)),
  );
  if (faulty) throw badConfig(`Its "${faulty}" is not a number.`);
}

function positive(value: unknown): number | undefined {
  return Number(value) > 0 ? Number(value) : undefined;
}

/** A host's file usually lists the gateway itself, started with that same file. */
function isThisGateway(entry: Entry, file: string): boolean {
  const words = Array.isArray(entry.args) ? entry.args.map(asText) : [];
  const named = words.map((word, index) =>
    words[index - 1] === "--gateway-config" ? word : /^(?:--gateway-config|gatewayConfig)=(.*)/.exec(word)?.[1],
  );
  const given = [...named, mapOf(entry.env ?? entry.environment).MCP_GATEWAY_CONFIG];
  // A host resolves a relative path, or one with variables, in ways of its own.
  return given
    .filter((each) => typeof each === "string")
    .some((each) =>
      path.isAbsolute(each) && fs.existsSync(each)
        ? fs.realpathSync.native(each) === fs.realpathSync.native(file)
        : path.win32.basename(each) === path.basename(file),
    );
}
