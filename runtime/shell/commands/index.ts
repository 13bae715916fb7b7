// Everything that a person does with the program, as opposed to serving MCP. None of it is on the server's start-up path.
import path from "node:path";
import { Catalog } from "../../core/catalog.js";
import type { ServerDefinition } from "../../contract/definition.js";
import { UsageError } from "../../contract/errors.js";
import { didYouMean } from "../../contract/suggest.js";
import { type CommandLine, type Flag, parseCommandLine } from "../flags.js";
import { helpText, mcpHelp } from "../help.js";
import { serverOptions } from "../options.js";
import { CLEAN_UP_LIMIT_MS } from "../process-guards.js";
import { commandRows } from "./command-help.js";
import { Commands } from "./commands.js";
import { candidates, MCP_COMMANDS } from "./completion.js";
import { completionScript } from "./completion-scripts.js";
import { Repl } from "./repl.js";
import { type ExitCode, Shell } from "./shell.js";
import { Terminal } from "./terminal.js";

export async function runForPerson(
  definition: ServerDefinition,
  line: CommandLine,
  flags: readonly Flag[],
): Promise<ExitCode> {
  const terminal = new Terminal();
  const status = await dispatch(definition, line, flags, terminal);
  await terminal.flush();
  return status;
}

async function dispatch(
  definition: ServerDefinition,
  line: CommandLine,
  flags: readonly Flag[],
  terminal: Terminal,
): Promise<ExitCode> {
  const program = path.basename(process.argv[1] ?? "server.js");
  const words = [...line.words, ...line.rest];
  const [first, action] = words;
  const wantsHelp = line.flags.has("help");
  const show = (text: string): ExitCode => {
    terminal.print(text);
    return 0;
  };
  if (first === "mcp" && action !== "read" && action !== "prompt") {
    if (action === "complete") {
      const found = await complete(definition, line.rest.slice(1), flags);
      return found.length > 0 ? show(`${found.join("\n")}\n`) : 1;
    }
    if (action !== undefined && !MCP_COMMANDS.includes(action))
      throw new UsageError(`Unknown command "mcp ${action}".${didYouMean(action, MCP_COMMANDS) || " See mcp --help."}`);
    if (action !== "serve" && (wantsHelp || line.rest.some((word) => word === "--help" || word === "-h")))
      return show(mcpHelp(program, action));
    if (action === undefined) throw new UsageError(mcpHelp(program).trimEnd());
    if (action === "completion") return show(completionScript(line.rest[0], line.rest[1] ?? program));
    if (action !== "serve")
      return show(await (await import("../install/index.js")).install(definition, action === "install", line, flags));
  }

  const commands = await commandsFor(definition, line);
  if (wantsHelp && (first === undefined || action === "serve"))
    return show(helpText(definition, flags, program, commandRows(commands.served)));
  const serving = flags.find(({ name, needs }) => needs && line.flags.has(name))?.name;
  if (serving)
    throw new UsageError(
      `--${serving} is for serving MCP, and cannot go with "${first}". A tool's own flags go after its name.`,
    );
  const shell = new Shell(definition, serverOptions(line, definition), commands, terminal, new Set(line.flags.keys()));
  const close = (): Promise<unknown> =>
    Promise.race([shell.close(), new Promise((resolve) => setTimeout(resolve, CLEAN_UP_LIMIT_MS))]);
  const leave = (): void => void close().then(() => process.exit(1));
  process.on("SIGINT", () => (terminal.onInterrupt ?? (first === undefined ? () => {} : leave))());
  for (const signal of ["SIGTERM", "SIGHUP"]) process.on(signal, leave);
  try {
    if (first === undefined) return await new Repl(shell).run().then(() => 0);
    shell.program = `${program} `;
    return await shell.run(words);
  } finally {
    await close();
  }
}

function commandsFor(definition: ServerDefinition, line: CommandLine): Promise<Commands> {
  return Commands.load(definition, new Catalog(definition, serverOptions(line, definition), process.env));
}

/** The last word is the one being typed. */
async function complete(
  definition: ServerDefinition,
  words: readonly string[],
  flags: readonly Flag[],
): Promise<string[]> {
  const typed = words.at(-1) ?? "";
  if (words.at(-2) === "--groups")
    return ["all", ...definition.groups.map(({ name }) => name)].filter((name) => name.startsWith(typed));
  const line = parseCommandLine(words.slice(0, -1), flags, () => true);
  const before = [...line.words, ...line.rest];
  const takesServerFlags = before.length === 0 || before.slice(0, 2).join(" ") === "mcp serve";
  if (takesServerFlags && typed.startsWith("-"))
    return flags.map(({ name }) => `--${name}`).filter((flag) => flag.startsWith(typed));
  return candidates(await commandsFor(definition, line), before, typed);
}
