import type { SettingEntry } from "../contract/definition.js";
import { UsageError } from "../contract/errors.js";
import { didYouMean } from "../contract/suggest.js";

export interface Flag {
  name: string;
  /** How help names its value. A switch has none. */
  value?: string;
  help: string;
  setting?: SettingEntry;
  /** Marks a flag added after the first release. A setting may have had its name already, and keeps it. */
  yields?: true;
  /** The least that it needs to mean anything: serving MCP, a socket, or HTTP. */
  needs?: "serving" | "socket" | "http";
}

export const SERVER_FLAGS: readonly Flag[] = [
  { name: "stdio", help: "Serve on stdin and stdout (the default, unless they are a terminal)", needs: "serving" },
  { name: "http", help: "Serve Streamable HTTP at /mcp", needs: "serving" },
  { name: "tcp", help: "Serve one message a line on TCP", needs: "serving" },
  { name: "host", value: "HOST", help: "The address to listen on (127.0.0.1)", needs: "socket" },
  { name: "port", value: "N", help: "The port (3000 for HTTP, 12345 for TCP); 0 picks a free one", needs: "socket" },
  { name: "groups", value: "A,B", help: 'Serve these groups and what they require, or "all"' },
  { name: "read-only", help: "Serve only read-only tools" },
  { name: "deny", value: "HINTS", help: "Remove the tools that have any of these hints" },
  { name: "confirm", help: "Ask the person before each destructive tool" },
  { name: "compat", value: "HOSTS", help: "Publish schemas for portable, gemini or openai", needs: "serving" },
  { name: "search", help: "List three tools that find and call the others", needs: "serving" },
  { name: "workspace", value: "DIR", help: "The workspace root; no session can move outside it" },
  { name: "docs", help: "Show the manual of the served tools at /docs", needs: "http" },
  { name: "set", value: "NAME=VALUE", help: "Give a setting; may be repeated" },
  { name: "token", value: "VALUE|generate", help: "Require this bearer token on HTTP (or MCP_TOKEN)", needs: "socket" },
  { name: "auth-issuer", value: "URL", help: "Require a JWT from this OAuth issuer", needs: "http" },
  {
    name: "auth-audience",
    value: "VALUE",
    help: "What that JWT must be for, as a rule this server's URL",
    needs: "http",
  },
  { name: "allow-host", value: "NAMES", help: "Accept these in the Host header, as behind a proxy", needs: "http" },
  { name: "allow-origin", value: "ORIGINS", help: "Let web pages of these origins call, with CORS", needs: "socket" },
  { name: "allow-unauthenticated", help: "Allow listening beyond loopback with no token" },
  {
    name: "rate-limit",
    value: "N[/s|/h]|off",
    help: "Requests a minute for each caller (1200 beyond loopback)",
    needs: "http",
  },
  { name: "metrics", help: "Serve /metrics for Prometheus", needs: "http" },
  {
    name: "redis",
    value: "URL",
    help: "Share tasks, sessions and notices with replicas (or MCP_REDIS_URL)",
    needs: "http",
  },
  { name: "replica", value: "NAME", help: "This replica's name, which starts its handles", needs: "http" },
  { name: "require-session", help: "Refuse stateless calls to stateful tools that carry no session handle" },
  { name: "session-idle", value: "SECONDS", help: "End a session after this long with no request (86400)" },
  { name: "max-sessions", value: "N", help: "The most sessions at once (1000)" },
  { name: "task-ttl", value: "SECONDS", help: "Keep a task this long once it ends or waits for an answer (3600)" },
  { name: "max-tasks", value: "N", help: "The most tasks in memory, or in the queue (10000)" },
  { name: "max-requests", value: "N", help: "The most requests under way, for each stream and for HTTP (1024)" },
  { name: "max-message-bytes", value: "N", help: "The largest message (16777216)" },
  { name: "max-json-depth", value: "N", help: "The deepest nesting in a message (1000)" },
  { name: "json", help: "Print a command's result as JSON" },
  { name: "yaml", help: "Print a command's result as YAML" },
  { name: "yes", help: "Agree to each confirmation that a command asks for" },
  { name: "help", help: "Show this help" },
  { name: "version", help: "Show the version" },
];

/** A setting's flag comes first, so that a built-in flag added in a later release yields to it. */
export function flagsFor(settings: readonly SettingEntry[]): Flag[] {
  const own = settings.flatMap((setting): Flag[] => {
    const isSwitch = typeof setting.schema === "object" && setting.schema.type === "boolean";
    const help = setting.description ?? "";
    return setting.flag ? [{ name: setting.flag, ...(isSwitch ? {} : { value: "VALUE" }), help, setting }] : [];
  });
  return [...own, ...SERVER_FLAGS.filter((flag) => !own.some(({ name }) => name === flag.name))];
}

export interface CommandLine {
  /** The values of each built-in flag that was given, in order. A switch has "true". */
  flags: Map<string, string[]>;
  /** What settings' own flags gave, by setting. */
  settings: Map<string, string>;
  words: string[];
  /** What was left unread: from `--` on, or after the word at which `isLast` stopped. */
  rest: string[];
}

export function parseCommandLine(
  argv: readonly string[],
  known: readonly Flag[],
  isLast?: (words: readonly string[]) => boolean,
): CommandLine {
  const line: CommandLine = { flags: new Map(), settings: new Map(), words: [], rest: [] };
  for (let i = 0; i < argv.length; i++) {
    const word = argv[i] === "-h" ? "--help" : argv[i]!;
    if (word === "--") return { ...line, rest: argv.slice(i) };
    if (!word.startsWith("-")) {
      line.words.push(word);
      if (isLast?.(line.words)) return { ...line, rest: argv.slice(i + 1) };
      continue;
    }
    const [, name = word, inline] = /^--([^=]+)(?:=(.*))?$/s.exec(word) ?? [];
    const negated = known.find((each) => each.setting && !each.value && name === `no-${each.name}`);
    const flag = known.find((each) => each.name === name) ?? negated;
    if (!flag) {
      const hint = didYouMean(
        name,
        known.map((each) => `--${each.name}`),
      );
      throw new UsageError(`Unknown flag ${word.split("=")[0]}.${hint || " See --help."}`);
    }
    if (!flag.value && !flag.setting && inline !== undefined) throw new UsageError(`--${name} takes no value.`);
    const value = inline ?? (flag.value ? argv[++i] : String(flag.name === name));
    if (value === undefined || (inline === undefined && value.startsWith("--"))) {
      throw new UsageError(`--${name} needs a value: --${name} ${flag.value}`);
    }
    if (flag.setting) line.settings.set(flag.setting.name, value);
    else line.flags.set(name, [...(line.flags.get(name) ?? []), value]);
  }
  return line;
}
