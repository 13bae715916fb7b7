#!/usr/bin/env node
import v8 from "node:v8";
import {
  didYouMean,
  errorMessage,
  type Flag,
  isUsageError,
  parseCommandLine,
  SERVER_FLAGS,
  UsageError,
} from "toolwright/internal/compiler";
import { readPackageFile } from "../shared/package-root.js";
import type { Command } from "../commands/command.js";
import { COMMANDS } from "./commands.js";

// A run is too short for inlining to pay, and on few cores it takes the optimiser a tenth of a large build's time.
v8.setFlagsFromString("--no-turbo-inlining");

const SHARED_FLAGS: readonly Flag[] = [
  { name: "dir", value: "PROJECT", help: "The folder that holds specs/ (the current one)" },
  { name: "help", help: "Show this help" },
  { name: "version", help: "Show the version" },
];

async function run(argv: readonly string[]): Promise<boolean> {
  // The server's flags are known here only so that one in the wrong place gets its advice.
  const everyFlag = [...SHARED_FLAGS, ...COMMANDS.flatMap((each) => each.flags), ...SERVER_FLAGS];
  const {
    flags,
    words: [name, ...words],
    rest,
  } = parseCommandLine(argv, everyFlag);
  const command = COMMANDS.find((each) => each.name === name);
  if (flags.has("version"))
    return print(`toolwright ${(JSON.parse(readPackageFile("package.json")) as { version: string }).version}`);
  if (name === "help" || (flags.has("help") && (command || name === undefined)))
    return print(help(command ? [command] : COMMANDS));
  if (name === undefined) throw new UsageError(help(COMMANDS));
  if (!command)
    throw new UsageError(
      `Unknown command "${name}".${
        didYouMean(
          name,
          COMMANDS.map((each) => each.name),
        ) || " See --help."
      }`,
    );
  const stray = [...flags.keys()].find(
    (flag) => ![...SHARED_FLAGS, ...command.flags].some((each) => each.name === flag),
  );
  if (stray) {
    const isOfServer =
      command.takesRest && command.name !== "import" && SERVER_FLAGS.some((flag) => flag.name === stray);
    throw new UsageError(
      `${name} has no flag --${stray}.${isOfServer ? " The server's flags go last, after --." : ""}`,
    );
  }
  if (!command.takesRest) words.push(...rest.slice(1));
  const surplus = words[command.words?.length ?? 0];
  if (surplus !== undefined)
    throw new UsageError(`${name} does not take "${surplus}". See ${name} --help. To name the project, use --dir.`);
  return command.run({ dir: flags.get("dir")?.at(-1) ?? ".", words, flags, rest: rest.slice(1) });
}

function help(commands: readonly Command[]): string {
  const row = (term: string, meaning: string): string => `  ${term.padEnd(27)} ${meaning}`;
  const flagRow = (indent: string) => (flag: Flag) => row(`${indent}--${flag.name} ${flag.value ?? ""}`, flag.help);
  const rows = commands.flatMap((command) => [
    row([command.name, ...(command.words ?? [])].join(" "), command.help),
    ...command.flags.map(flagRow("  ")),
  ]);
  return [
    "Usage: toolwright COMMAND [flags]",
    "",
    "Commands:",
    ...rows,
    "",
    "Flags:",
    ...SHARED_FLAGS.map(flagRow("")),
  ].join("\n");
}

function print(text: string): true {
  process.stdout.write(`${text}\n`);
  return true;
}

// A reader such as `head` may leave early.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});
try {
  process.exitCode = (await run(process.argv.slice(2))) ? 0 : 1;
} catch (error) {
  if (process.env.TOOLWRIGHT_DEBUG) console.error(error);
  process.stderr.write(`${isUsageError(error) ? "" : "toolwright failed: "}${errorMessage(error)}\n`);
  process.exitCode = isUsageError(error) ? 2 : 1;
}
