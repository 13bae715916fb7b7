import path from "node:path";
import { counted, type Flag, SERVER_FLAGS } from "toolwright/internal/compiler";
import type { Outcome } from "../compile.js";
import { formatDiagnostic } from "./report.js";

export interface Invocation {
  dir: string;
  words: readonly string[];
  /** What follows `--`. */
  rest: readonly string[];
  flags: ReadonlyMap<string, string[]>;
}

export interface Command {
  name: string;
  /** How help names the words that may follow. */
  words?: readonly string[];
  takesRest?: true;
  help: string;
  flags: readonly Flag[];
  /** Resolves with whether all went well. Each command loads its own code, so that help is quick. */
  run(invocation: Invocation): Promise<boolean>;
}

/** The server's flags that `test` and `dev` also take as their own. */
export const CALLER_FLAGS: readonly Flag[] = SERVER_FLAGS.filter(
  ({ name }) => name === "principal" || name === "dotenv",
);

/** All the flags for the server. It may run in another folder, so a file is named from the root. */
export function serverFlagsOf({ flags, rest }: Pick<Invocation, "flags" | "rest">): string[] {
  const own = CALLER_FLAGS.flatMap(({ name }) => (flags.get(name) ?? []).flatMap((value) => [`--${name}`, value]));
  const words = [...own, ...rest].flatMap((word) => /^(--dotenv)=(.*)$/s.exec(word)?.slice(1) ?? word);
  return words.map((word, index) => (words[index - 1] === "--dotenv" ? path.resolve(word) : word));
}

export function print(lines: readonly string[]): void {
  process.stdout.write(lines.map((line) => `${line}\n`).join(""));
}

export function report({ diagnostics }: Outcome, afterErrors: string): void {
  if (diagnostics.length === 0) return;
  const errors = diagnostics.filter(({ severity }) => severity === "error").length;
  const tally = `${counted(errors, "error")}, ${counted(diagnostics.length - errors, "warning")}.${errors > 0 ? afterErrors : ""}`;
  process.stderr.write(`${diagnostics.map(formatDiagnostic).join("\n")}\n${tally}\n`);
}

export function contents({ model }: Outcome): string {
  const { tools, resources, prompts } = model!;
  const others = [
    resources.length > 0 && counted(resources.length, "resource"),
    prompts.length > 0 && counted(prompts.length, "prompt"),
  ];
  return [counted(tools.length, "tool"), ...others].filter(Boolean).join(", ");
}
