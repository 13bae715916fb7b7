import type { ServerDefinition } from "../contract/definition.js";
import { errorMessage, isUsageError, UsageError } from "../contract/errors.js";
import { LOAD_CHUNK, loadChunk } from "../system/chunks.js";
import { DEFAULT_HOST, DEFAULT_PORTS } from "../transports/host.js";
import { type CommandLine, flagsFor, parseCommandLine } from "./flags.js";
import { portNumber } from "./options.js";
import { serve } from "./serve.js";

/** The entry of `dist/server.js`. It ends the process itself, since a handler may have left a timer running. */
export function main(definition: ServerDefinition): void {
  Reflect.set(globalThis, Symbol.for(LOAD_CHUNK), loadChunk);
  run(definition, process.argv.slice(2)).then(
    (status) => process.exit(status ?? 0),
    (error: unknown) =>
      process.stderr.write(`${errorMessage(error)}\n`, () => process.exit(isUsageError(error) ? 2 : 1)),
  );
}

async function run(definition: ServerDefinition, argv: readonly string[]): Promise<number | void> {
  const flags = flagsFor(definition.settings);
  // The server's own flags end at a command's name, so that a tool may have a field called "port".
  const line = parseCommandLine(argv, flags, (words) => !/^mcp( serve| bridge)?$/.test(words.join(" ")));
  if (line.flags.has("version")) return print(`${definition.name} ${definition.version}\n`);
  if (line.flags.has("dotenv")) (await import("./dotenv.js")).loadDotenv(line.flags.get("dotenv")!);
  const command = [...line.words, ...line.rest].join(" ");
  if (!line.flags.has("help")) {
    if (command === "mcp bridge") return runBridge(line);
    if (command === "mcp serve" || (command === "" && !wantsRepl(line))) return serve(definition, line);
  }
  return (await import("./commands/index.js")).runForPerson(definition, line, flags);
}

function wantsRepl({ flags }: CommandLine): boolean {
  return !["stdio", "http", "tcp"].some((name) => flags.has(name)) && process.stdin.isTTY && process.stdout.isTTY;
}

async function runBridge({ flags, settings }: CommandLine): Promise<void> {
  const stray = [...flags.keys()].find((name) => name !== "host" && name !== "port");
  if (stray || settings.size > 0)
    throw new UsageError("mcp bridge takes only --host and --port. Give other flags to the server.");
  const { env } = process;
  const { bridge } = await import("../transports/bridge.js");
  return bridge({
    host: flags.get("host")?.at(-1) ?? (env.LISP_MCP_HOST || DEFAULT_HOST),
    port:
      portNumber("--port", flags.get("port")?.at(-1)) ??
      portNumber("LISP_MCP_PORT", env.LISP_MCP_PORT || undefined) ??
      DEFAULT_PORTS.tcp,
  });
}

function print(text: string): Promise<void> {
  return new Promise((resolve) => process.stdout.on("error", () => resolve()).write(text, () => resolve()));
}
