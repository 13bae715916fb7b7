import { counted, type Flag, UsageError } from "toolwright/internal/compiler";
import type { Outcome } from "../compile.js";
import { mcpImportOf } from "./import-command.js";
import type { Invocation } from "./invocation.js";
import { diagnosticsJson, formatDiagnostic } from "./report.js";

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

export const COMMANDS: readonly Command[] = [
  {
    name: "init",
    words: ["[dir]"],
    help: "Write a working project. Existing files are kept",
    flags: [],
    async run({ dir, words: [folder] }) {
      const { init, isModulePackage } = await import("./init.js");
      const created = init(dir, folder);
      const next = `Next: ${folder ? `cd ${folder}, then ` : ""}toolwright generate`;
      print([...created.map((file) => `Created ${file}`), created.length > 0 ? next : "Nothing is missing."]);
      if (!isModulePackage(dir, folder))
        print(["Your own tests and programs will need ES modules: npm pkg set type=module"]);
      return true;
    },
  },
  {
    name: "generate",
    help: "Compile specs/ to generated/, docs/tools.md and dist/server.js",
    flags: [{ name: "check", help: "Write nothing, and fail if the committed output is stale" }],
    async run({ dir, flags }) {
      const { checkFresh, generate } = await import("../compile.js");
      const isCheck = flags.has("check");
      const outcome = await (isCheck ? checkFresh : generate)(dir);
      report(outcome, isCheck ? "" : " Nothing was written.");
      if (!outcome.model) return false;
      print((outcome.created ?? []).map((file) => `Created ${file}`));
      print([
        isCheck ? "The generated files are up to date." : `Generated ${contents(outcome)}. Run: node dist/server.js`,
      ]);
      return true;
    },
  },
  {
    name: "check",
    help: "Report the problems in specs and handlers, and write nothing",
    flags: [{ name: "format", value: "text|json", help: "json prints the diagnostics on stdout" }],
    async run({ dir, flags }) {
      const format = flags.get("format")?.at(-1) ?? "text";
      if (format !== "text" && format !== "json") throw new UsageError(`--format is text or json, not "${format}".`);
      const outcome = await (await import("../compile.js")).check(dir);
      if (format === "json") process.stdout.write(diagnosticsJson(outcome.diagnostics));
      else report(outcome, "");
      if (format === "text" && outcome.model) print([`Checked ${contents(outcome)}.`]);
      return outcome.model !== undefined;
    },
  },
  {
    name: "import",
    words: ["mcp"],
    takesRest: true,
    help: "Write a spec for another server's tools. Its command may follow --",
    flags: [
      { name: "url", value: "URL", help: "A server on HTTP" },
      { name: "header", value: "NAME:VALUE", help: "A header for it, which becomes a secret setting" },
      { name: "file", value: "FILE", help: "A saved result of tools/list" },
      { name: "handlers", help: "Write handlers to fill in, and do not forward" },
      { name: "name", value: "NAME", help: "The name of the spec file and its group" },
    ],
    async run(invocation) {
      const request = mcpImportOf(invocation);
      const { file, count, variables } = await (await import("../importers/mcp.js")).importMcp(request);
      print([
        `Created ${file} with ${counted(count, "tool")}`,
        ...variables.map((name) => `The server will need the variable ${name}.`),
      ]);
      const { check, generate } = await import("../compile.js");
      const outcome = await (request.hasHandlers ? generate : check)(invocation.dir);
      report(outcome, "");
      print((outcome.created ?? []).map((created) => `Created ${created}`));
      return outcome.model !== undefined;
    },
  },
];

function print(lines: readonly string[]): void {
  process.stdout.write(lines.map((line) => `${line}\n`).join(""));
}

function report({ diagnostics }: Outcome, afterErrors: string): void {
  if (diagnostics.length === 0) return;
  const errors = diagnostics.filter(({ severity }) => severity === "error").length;
  const tally = `${counted(errors, "error")}, ${counted(diagnostics.length - errors, "warning")}.${errors > 0 ? afterErrors : ""}`;
  process.stderr.write(`${diagnostics.map(formatDiagnostic).join("\n")}\n${tally}\n`);
}

function contents({ model }: Outcome): string {
  const { tools, resources, prompts } = model!;
  const others = [
    resources.length > 0 && counted(resources.length, "resource"),
    prompts.length > 0 && counted(prompts.length, "prompt"),
  ];
  return [counted(tools.length, "tool"), ...others].filter(Boolean).join(", ");
}
