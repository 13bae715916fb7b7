import type { SettingEntry } from "../contract/definition.js";
import { UsageError } from "../contract/errors.js";
import { didYouMean } from "../contract/suggest.js";

import type { Flag } from "../contract/flags.js";
import { FEATURE_FLAGS } from "../server.js";

export type { Flag };

export const SERVER_FLAGS: readonly Flag[] = [
  { name: "stdio", help: "Serve on stdin and stdout (the default, unless they are a terminal)", needs: "serving" },
  { name: "http", help: "Serve Streamable HTTP at /mcp", needs: "serving" },
  { name: "tcp", help: "Serve one message a line on TCP", needs: "serving" },
  { name: "host", value: "HOST", help: "The address to listen on (127.0.0.1)", needs: "socket" },
  { name: "port", value: "N", help: "The port (3000 for HTTP, 12345 for TCP); 0 picks a free one", needs: "socket" },
  { name: "groups", value: "A,B", help: 'Serve these groups and what they require, or "all"' },
  { name: "read-only", help: "Serve only read-only tools" },
  { name: "deny", value: "HINTS", help: "Remove the tools that have any of these hints" },
  {
    name: "principal",
    value: "JSON",
    help: "The caller on stdio and the command line: id, scopes and claims",
  },
  { name: "dotenv", value: "FILE", help: "Read variables from a file. The real environment wins" },
  { name: "set", value: "NAME=VALUE", help: "Give a setting; may be repeated" },
  ...FEATURE_FLAGS.flatMap(({ flags }) => flags),
  {
    name: "public-url",
    value: "URL",
    help: "The address that clients use, as behind a proxy",
    needs: "http",
  },
  { name: "allow-host", value: "NAMES", help: "Accept these in the Host header, as behind a proxy", needs: "http" },
  { name: "allow-origin", value: "ORIGINS", help: "Let web pages of these origins call, with CORS", needs: "socket" },
  { name: "require-session", help: "Refuse stateless calls to stateful tools that carry no session handle" },
  {
    name: "session-idle",
    value: "SECONDS",
    limit: "sessionIdleSeconds",
    help: "End a session after this long with no request (86400)",
  },
  { name: "max-sessions", value: "N", limit: "maxSessions", help: "The most sessions at once (1000)" },

  {
    name: "max-requests",
    value: "N",
    limit: "maxRequests",
    help: "The most requests under way, for each stream and for HTTP (1024)",
  },
  { name: "max-message-bytes", value: "N", limit: "maxMessageBytes", help: "The largest message (16777216)" },
  { name: "max-json-depth", value: "N", limit: "maxJsonDepth", help: "The deepest nesting in a message (1000)" },
  { name: "max-connections", value: "N", limit: "maxConnections", help: "The most open connections (8192)" },
  { name: "max-processes", value: "N", limit: "maxProcesses", help: "The most programs that calls run at once (512)" },
  { name: "max-log-bytes", value: "N", limit: "maxLogBytes", help: "The most log that waits for a reader (8388608)" },
  { name: "max-path-length", value: "N", limit: "maxPathLength", help: "The longest path, in characters (4096)" },
  { name: "max-paths", value: "N", limit: "maxPaths", help: "The most paths in one call (10000)" },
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
