import { UsageError } from "toolwright/internal/compiler";
import { diagnosticsJson } from "../report.js";
import { type Command, contents, print, report } from "./command.js";

const CHECK: Command = {
  name: "check",
  help: "Report the problems in specs and handlers, and write nothing",
  flags: [{ name: "format", value: "text|json", help: "json prints the diagnostics on stdout" }],
  async run({ dir, flags }) {
    const format = flags.get("format")?.at(-1) ?? "text";
    if (format !== "text" && format !== "json") throw new UsageError(`--format is text or json, not "${format}".`);
    const outcome = await (await import("../../compile.js")).check(dir);
    if (format === "json") process.stdout.write(diagnosticsJson(outcome.diagnostics));
    else report(outcome, "");
    if (format === "text" && outcome.model) print([`Checked ${contents(outcome)}.`]);
    return outcome.model !== undefined;
  },
};

export const CHECKING: readonly Command[] = [CHECK];
