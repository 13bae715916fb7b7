import path from "node:path";
import type { ServerDefinition } from "../core/definition.js";
import { errorMessage, isUsageError, UsageError } from "../core/errors.js";
import { didYouMean } from "../core/suggest.js";
import { DEFAULT_HOST, DEFAULT_PORTS } from "../transports/server.js";
import { type CommandLine, flagsFor, parseCommandLine } from "./flags.js";
import { portNumber } from "./options.js";
import { serve } from "./serve.js";

/** The entry of `dist/server.js`. It ends the process itself, since a handler may have left a timer running. */
export function main(definition: ServerDefinition): void {
  run(definition, process.argv.slice(2)).then(
    () => process.exit(0),
    (error: unknown) =>
      process.stderr.write(`${errorMessage(error)}\n`, () => process.exit(isUsageError(error) ? 2 : 1)),
  );
}

async function run(definition: ServerDefinition, argv: readonly string[]): Promise<void> {
  const flags = flagsFor(definition.settings);
  const line = parseCommandLine(argv, flags);
  if (line.flags.has("version")) return print(`${definition.name} ${definition.version}\n`);
  if (line.flags.has("help")) {
    const { helpText } = await import("./help.js");
    return print(helpText(definition, flags, path.basename(process.argv[1] ?? "server.js")));
  }
  const command = line.words.join(" ");
  if (command === "" || command === "mcp serve") return serve(definition, line);
  if (command === "mcp bridge") return runBridge(line);
  throw new UsageError(
    `Unknown command "${command}".${didYouMean(command, ["mcp serve", "mcp bridge"]) || " See --help."}`,
  );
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
