import type { Hint, ServerDefinition } from "../contract/definition.js";
import { UsageError } from "../contract/errors.js";
import { type Compat, type Limits, type ServerOptions, splitList } from "../core/options.js";
import type { StartOptions } from "../transports/server.js";
import { type CommandLine, SERVER_FLAGS } from "./flags.js";

const LIMIT_FLAGS: Record<keyof Limits, string> = {
  maxMessageBytes: "max-message-bytes",
  maxJsonDepth: "max-json-depth",
  maxRequests: "max-requests",
  maxSessions: "max-sessions",
  sessionIdleSeconds: "session-idle",
  maxTasks: "max-tasks",
  taskTtlSeconds: "task-ttl",
};

export function serverOptions(line: CommandLine, definition: ServerDefinition): ServerOptions {
  const { flags } = line;
  const list = (name: string): string[] | undefined => flags.get(name)?.flatMap(splitList);
  const last = (name: string): string | undefined => flags.get(name)?.at(-1);
  const [issuer, audience] = [last("auth-issuer"), last("auth-audience")];
  if ((issuer === undefined) !== (audience === undefined))
    throw new UsageError("--auth-issuer and --auth-audience go together, or a token for any other server would do.");
  if (flags.has("replica") && !flags.has("redis") && !process.env.MCP_REDIS_URL)
    throw new UsageError("--replica goes with --redis.");
  const limits: Partial<Limits> = {};
  for (const [limit, flag] of Object.entries(LIMIT_FLAGS)) {
    const text = last(flag);
    if (text !== undefined) limits[limit as keyof Limits] = wholeNumber(`--${flag}`, text, 1, Number.MAX_SAFE_INTEGER);
  }
  return {
    groups: list("groups"),
    readOnly: flags.has("read-only"),
    deny: list("deny") as Hint[] | undefined,
    docs: flags.has("docs"),
    confirm: flags.has("confirm"),
    config: givenSettings(line, definition),
    workspace: last("workspace"),
    requireSession: flags.has("require-session"),
    token: last("token"),
    compat: last("compat") as Compat | undefined,
    search: flags.has("search"),
    auth: issuer === undefined ? undefined : { issuer, audience: audience! },
    allowHosts: list("allow-host"),
    rateLimit: rateLimitOf(last("rate-limit")),
    metrics: flags.has("metrics"),
    redis: last("redis") ?? ((flags.has("http") && process.env.MCP_REDIS_URL) || undefined),
    replica: last("replica"),
    allowOrigins: list("allow-origin"),
    allowUnauthenticated: flags.has("allow-unauthenticated"),
    limits,
  };
}

export function startOptions({ flags }: CommandLine): StartOptions {
  const chosen = (["stdio", "http", "tcp"] as const).filter((transport) => flags.has(transport));
  if (chosen.length > 1) throw new UsageError(`Choose one of ${chosen.map((name) => `--${name}`).join(" and ")}.`);
  const [transport = "stdio"] = chosen;
  const unmet = { stdio: ["socket", "http"], tcp: ["http"], http: [] as string[] }[transport];
  const stray = SERVER_FLAGS.find(({ name, needs = "" }) => flags.has(name) && unmet.includes(needs));
  if (stray)
    throw new UsageError(
      `--${stray.name} has no meaning on ${transport}. ${transport === "tcp" ? "Use" : "Add"} --http.`,
    );
  const host = flags.get("host")?.at(-1);
  if (host === "") throw new UsageError("--host is empty.");
  return { transport, host, port: portNumber("--port", flags.get("port")?.at(-1)) };
}

/** The server's name in a host's list. Letters, digits and hyphens suit every host. */
export function entryName({ name }: { name: string }): string {
  return name.replace(/[^A-Za-z0-9]+/g, "-").replace(/^-|-$/g, "") || "server";
}

export function portNumber(source: string, text: string | undefined): number | undefined {
  return text === undefined ? undefined : wholeNumber(source, text, 0, 65_535);
}

function rateLimitOf(text: string | undefined): ServerOptions["rateLimit"] {
  if (text === undefined) return undefined;
  if (text === "off" || text === "0") return false;
  const [, count, unit = "m"] = /^([1-9]\d*)(?:\/(s|m|min|h))?$/.exec(text) ?? [];
  if (!count)
    throw new UsageError(`--rate-limit takes requests a minute, or such as 20/s or 5000/h, or off, not "${text}".`);
  return { requests: Number(count), seconds: { s: 1, h: 3600 }[unit] ?? 60 };
}

function wholeNumber(source: string, text: string, least: number, most: number): number {
  if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
  const range = most === Number.MAX_SAFE_INTEGER ? `of at least ${least}` : `from ${least} to ${most}`;
  throw new UsageError(`${source} must be a whole number ${range}, not "${text}".`);
}

function givenSettings({ flags, settings }: CommandLine, definition: ServerDefinition): Record<string, string> {
  const given = new Map(settings);
  for (const assignment of flags.get("set") ?? []) {
    const [, name, value] = /^([^=]+)=(.*)$/s.exec(assignment) ?? [];
    if (name === undefined || value === undefined) throw new UsageError("--set takes NAME=VALUE.");
    const setting = definition.settings.find((each) => each.name === name);
    if (setting?.secret) {
      throw new UsageError(
        `"${name}" is a secret, and other users can read a command line. Set ${setting.env} instead.`,
      );
    }
    given.set(name, value);
  }
  return Object.fromEntries(given);
}
