// The server's flags, as far as `dev` must understand them. Those of settings are known only to a server that builds.
import path from "node:path";
import { UsageError } from "toolwright/internal/compiler";
import {
  type Address,
  DEFAULT_HOST,
  DEFAULT_PORTS,
  parseCommandLine,
  SERVER_FLAGS,
  startOptions,
} from "toolwright/internal/dev";

const REFUSED = ["tcp", "help", "version", "json", "yaml", "yes"];
/** `dev` gives these itself. */
const TAKEN = ["stdio", "http", "port", "docs", "token"];
/** These name parts of the project, which the empty server lacks. */
const OF_THE_PROJECT = ["groups", "set"];

export interface DevFlags {
  /** Absent on stdio. */
  address?: Address;
  token?: string;
  /** Each server reads them as it starts. */
  dotenvFiles: string[];
  debuggerPort?: number;
  forServer: string[];
  forEmptyServer: string[];
}

export function readFlags(words: readonly string[]): DevFlags {
  // A value never starts with two hyphens, so each flag's words can be told without knowing the flag.
  const given: { name: string; words: string[] }[] = [];
  for (const word of words) {
    if (word.startsWith("--")) given.push({ name: word.slice(2).split("=")[0]!, words: [word] });
    else if (given.at(-1)?.words.length === 1) given.at(-1)!.words.push(word);
    else throw notAFlag(word);
  }
  const builtIn = given.filter(({ name }) => SERVER_FLAGS.some((flag) => flag.name === name));
  const wordsOf = (flags: typeof given, leftOut: readonly string[] = []): string[] =>
    flags.flatMap((flag) => (leftOut.includes(flag.name) ? [] : flag.words));
  const line = parseCommandLine(wordsOf(builtIn), SERVER_FLAGS);
  if (line.words[0] !== undefined) throw notAFlag(line.words[0]);
  const refused = REFUSED.find((name) => line.flags.has(name));
  if (refused) throw new UsageError(`dev serves MCP on stdio or HTTP, and cannot pass --${refused} to the server.`);

  const { transport, host = DEFAULT_HOST, port = DEFAULT_PORTS.http } = startOptions(line);
  if (transport === "http" && line.flags.has("principal"))
    throw new UsageError("--principal is for dev on stdio. On a socket, each caller proves who it is.");
  const own = transport === "http" ? ["--http", "--docs"] : ["--stdio"];
  return {
    address: transport === "http" ? { host, port } : undefined,
    token: line.flags.get("token")?.at(-1),
    dotenvFiles: (line.flags.get("dotenv") ?? []).map((file) => path.resolve(file)),
    forServer: [...own, ...wordsOf(given, TAKEN)],
    forEmptyServer: [...own, ...wordsOf(builtIn, [...TAKEN, ...OF_THE_PROJECT])],
  };
}

function notAFlag(word: string): UsageError {
  return new UsageError(`Only the server's flags may follow --, and "${word}" is not one.`);
}
