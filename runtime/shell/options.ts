import type { Hint, ServerDefinition } from "../contract/definition.js";
import { UsageError } from "../contract/errors.js";
import { type GivenFlags, splitList } from "../contract/flags.js";
import { isObject } from "../contract/json.js";
import { type Principal, readPrincipal } from "../contract/principal.js";
import { FEATURE_FLAGS, type ServerOptions } from "../server.js";
import type { StartOptions } from "../transports/host.js";
import { type CommandLine, SERVER_FLAGS } from "./flags.js";

export function serverOptions(line: CommandLine, definition: ServerDefinition): ServerOptions {
  const given: GivenFlags = {
    has: (name) => line.flags.has(name),
    last: (name) => line.flags.get(name)?.at(-1),
    all: (name) => line.flags.get(name),
    list: (name) => line.flags.get(name)?.flatMap(splitList),
  };
  const limits = SERVER_FLAGS.flatMap(({ name, limit }) =>
    limit && given.has(name)
      ? [[limit, wholeNumber(`--${name}`, given.last(name)!, 1, Number.MAX_SAFE_INTEGER)] as const]
      : [],
  );
  const options: ServerOptions = {
    groups: given.list("groups"),
    readOnly: given.has("read-only"),
    deny: given.list("deny") as Hint[] | undefined,
    config: givenSettings(line, definition),
    requireSession: given.has("require-session"),
    principal: principalOf(given.last("principal")),
    publicUrl: given.last("public-url"),
    allowHosts: given.list("allow-host"),
    allowOrigins: given.list("allow-origin"),
    limits: Object.fromEntries(limits),
  };
  for (const feature of FEATURE_FLAGS) Object.assign(options, feature.read?.(given, process.env));
  return options;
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

export function portNumber(source: string, text: string | undefined): number | undefined {
  return text === undefined ? undefined : wholeNumber(source, text, 0, 65_535);
}

function principalOf(json: string | undefined): Principal | undefined {
  if (json === undefined) return undefined;
  let principal: Principal | string;
  try {
    const stated: unknown = JSON.parse(json);
    const stray = isObject(stated) && Object.keys(stated).find((key) => !["id", "scopes", "claims"].includes(key));
    principal = stray ? `"${stray}" goes under "claims"` : readPrincipal(stated);
  } catch {
    principal = "it is no JSON, or the shell has taken its quotes";
  }
  if (typeof principal !== "string") return principal;
  throw new UsageError(
    `--principal takes such as '{"id":"u1","scopes":["read"],"claims":{"tenant":"north"}}', and ${principal}.`,
  );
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
