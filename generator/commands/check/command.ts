import path from "node:path";
import { UsageError } from "toolwright/internal/compiler";
import { type Command, contents, print, report } from "../command.js";
import { costLines, diagnosticsJson, githubAnnotation } from "./formats.js";

const FORMATS = ["text", "json", "github"];

export const CHECK: Command = {
  name: "check",
  help: "Report problems, what hosts would refuse, and each group's cost in tokens",
  flags: [
    { name: "strict", help: "Fail on warnings too" },
    { name: "format", value: FORMATS.join("|"), help: "json is for programs, and github annotates a pull request" },
  ],
  async run({ dir, flags }) {
    const format = flags.get("format")?.at(-1) ?? "text";
    if (!FORMATS.includes(format)) throw new UsageError(`--format is text, json or github, not "${format}".`);
    const outcome = await (await import("../../compile.js")).lint(dir);
    const { diagnostics, model, costs } = outcome;
    if (model) diagnostics.push(...(await (await import("../../handler-check/index.js")).checkAllHandlers(model)));
    const isSound = model !== undefined && !(flags.has("strict") && diagnostics.length > 0);
    if (format === "json") {
      process.stdout.write(diagnosticsJson(diagnostics, costs));
      return isSound;
    }
    if (format === "text") report(outcome, "");
    else {
      const folder = path.relative(process.env.GITHUB_WORKSPACE || ".", dir);
      print(diagnostics.map((diagnostic) => githubAnnotation(diagnostic, folder)));
    }
    print(costLines(costs ?? []));
    if (model) print([`Checked ${contents(outcome)}.${isSound ? "" : " With --strict, a warning fails the check."}`]);
    return isSound;
  },
};
