// The servers in a host's file, whichever host's it is.
import path from "node:path";
import { ToolError } from "toolwright/runtime";
import type { UpstreamTarget } from "toolwright/upstream";
import type { Config } from "../../generated/types.js";
import { type Expand, expansionFor, variable } from "./expansion.js";
import { readConfig } from "./read-config.js";

type Entry = Record<string, unknown>;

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

const DEFAULT_TIMEOUT_SECONDS = 50;
/** YAML has many spellings of each, and its values come here as text. */
const SAYS_YES = /^(true|yes|on|1)$/i;
const SAYS_NO = /^(false|no|off|0)$/i;

export default async function setup({ gatewayConfig }: Config): Promise<{ servers: ConfiguredServer[] }> {
  if (gatewayConfig === undefined) return { servers: [] };
  const file = path.resolve(gatewayConfig);
  const { syntax, data } = await readConfig(file);
  const root = mapOf(data);
  const ofProject = mapOf(mapOf(root.projects)[process.cwd()]).mcpServers;
  const lists = [
    root.mcpServers,
    root.servers,
    root.mcp_servers,
    root.context_servers,
    mapOf(root.mcp).servers,
    ofProject,
  ].filter(Boolean);
  const refuse = (problem: string): ToolError => new ToolError(`${file}: ${problem}`, { code: "bad-config" });
  if (lists.length === 0) throw refuse("it has no mcpServers, servers, mcp_servers, context_servers or mcp.servers.");
  if (lists.some((list) => mapOf(list) !== list))
    throw refuse("its servers must be a map from each one's name to its entry.");
  const entries = Object.entries(Object.assign({}, ...lists) as Entry).filter(
    ([, entry]) => !isThisGateway(mapOf(entry), file),
  );
  const expand = expansionFor(file, syntax);
  return {
    servers: entries.map(([name, entry]) => describe(name, mapOf(entry), expand, root.context_servers !== undefined)),
  };
}

function describe(name: string, written: Entry, expand: Expand, countsSeconds: boolean): ConfiguredServer {
  const nested = mapOf(written.command);
  const entry: Entry = "path" in nested ? { ...written, ...nested, command: nested.path } : written;
  const url = entry.httpUrl ?? entry.url ?? entry.serverUrl;
  const isHttp = typeof url === "string" && entry.transport !== "stdio" && entry.type !== "stdio";
  const milliseconds = Number(
    entry.timeout_ms ?? entry["timeout-ms"] ?? Number(entry.timeout) * (countsSeconds ? 1000 : 1),
  );
  const [included, excluded] = [entry.enabled_tools ?? entry.includeTools, entry.disabled_tools ?? entry.excludeTools];
  return {
    name,
    isEnabled: !SAYS_NO.test(asText(entry.enabled)) && !SAYS_YES.test(asText(entry.disabled)),
    shown: isHttp
      ? { transport: "http", url: url.replace(/\/\/[^/]*@/, "//").replace(/[?#].*/s, "") }
      : { transport: "stdio", command: asText(entry.command) },
    timeoutSeconds: Number(entry.tool_timeout_sec) || milliseconds / 1000 || DEFAULT_TIMEOUT_SECONDS,
    allows: (tool) =>
      (!Array.isArray(included) || included.includes(tool)) && !(Array.isArray(excluded) && excluded.includes(tool)),
    target() {
      try {
        return isHttp ? httpTarget(entry, expand(url), expand) : stdioTarget(entry, expand);
      } catch (error) {
        throw error instanceof ToolError
          ? new ToolError(`${name} cannot be used. ${error.message}`, { code: "bad-config" })
          : error;
      }
    },
  };
}

function stdioTarget(entry: Entry, expand: Expand): UpstreamTarget {
  if (typeof entry.command !== "string" || entry.command === "")
    throw new ToolError("Its entry has neither a command nor a url.");
  if (entry.args !== undefined && !Array.isArray(entry.args)) throw new ToolError('Its "args" is not a list.');
  if (entry.envFile !== undefined) throw new ToolError('The gateway reads no "envFile". Put the variables in "env".');
  return {
    command: [entry.command, ...((entry.args as unknown[] | undefined) ?? [])].map((word) => expand(asText(word))),
    env: mapValues(entry.env, (value) => expand(value, true)),
    cwd: entry.cwd === undefined ? undefined : expand(asText(entry.cwd)),
  };
}

function httpTarget(entry: Entry, url: string, expand: Expand): UpstreamTarget {
  if (!/^https?:\/\//.test(url) || !URL.canParse(url) || new URL(url).username)
    throw new ToolError("Its url is not an http(s) one, or holds a user name.");
  const token = entry.bearer_token_env_var;
  const headers = {
    ...mapValues(entry.headers ?? entry.http_headers, expand),
    ...mapValues(entry.env_http_headers, variable),
    ...(typeof token === "string" && { Authorization: `Bearer ${variable(token)}` }),
  };
  return { url, headers, isLegacySse: entry.type === "sse" || entry.transport === "sse" };
}

/** A host's file usually lists the gateway itself, started with that same file. */
function isThisGateway(entry: Entry, file: string): boolean {
  const words = Array.isArray(entry.args) ? entry.args.map(asText) : [];
  const named = words.map((word, index) =>
    words[index - 1] === "--gateway-config" ? word : /^(?:--gateway-config|gatewayConfig)=(.*)/.exec(word)?.[1],
  );
  const given = [...named, mapOf(entry.env).MCP_GATEWAY_CONFIG].filter((each) => typeof each === "string");
  // A host resolves a relative path, or one with variables, in ways of its own.
  return given.some((each) =>
    path.isAbsolute(each) ? path.resolve(each) === file : path.basename(each) === path.basename(file),
  );
}

function mapOf(value: unknown): Entry {
  return typeof value === "object" && value !== null && !Array.isArray(value) ? (value as Entry) : {};
}

function mapValues(map: unknown, change: (value: string) => string): Record<string, string> {
  return Object.fromEntries(Object.entries(mapOf(map)).map(([name, value]) => [name, change(asText(value))]));
}

function asText(value: unknown): string {
  return ["string", "number", "bigint", "boolean"].includes(typeof value) ? String(value) : "";
}
