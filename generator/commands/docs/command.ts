import path from "node:path";
import { UsageError } from "toolwright/internal/compiler";
import { Diagnostics, startOf } from "../../spec/diagnostics.js";
import { type Command, contents, print, report } from "../command.js";

export const DOCS: Command = {
  name: "docs",
  help: "Build the manual as a static site, with llms.txt",
  flags: [{ name: "out", value: "DIR", help: "The folder to write it in" }],
  async run({ dir, flags }) {
    const out = flags.get("out")?.at(-1);
    if (!out) throw new UsageError("docs needs a folder to write in: toolwright docs --out DIR");
    const [{ check }, { writeSite }] = await Promise.all([import("../../compile.js"), import("./write.js")]);
    const outcome = await check(dir);
    report(outcome, " Nothing was written.");
    if (!outcome.model) return false;
    const foreign = await writeSite(outcome.model, out);
    const diagnostics = new Diagnostics();
    for (const file of foreign) {
      const problem = "toolwright did not write this file, and will not replace it. Move it, or choose another --out.";
      diagnostics.error(startOf(file), "foreign-file", problem);
    }
    report({ diagnostics: diagnostics.all }, " Nothing was written.");
    if (foreign.length === 0) print([`Documented ${contents(outcome)}. Open ${path.join(out, "index.html")}`]);
    return foreign.length === 0;
  },
};
