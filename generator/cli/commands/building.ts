import path from "node:path";
import { UsageError } from "toolwright/internal/compiler";
import { Diagnostics, startOf } from "../../spec/diagnostics.js";
import { type Command, contents, print, report } from "../../commands/command.js";

const GENERATE: Command = {
  name: "generate",
  help: "Compile specs/ to generated/, docs/tools.md and dist/server.js",
  flags: [
    { name: "check", help: "Write nothing, and fail if the committed output is stale" },
    { name: "watch", help: "Compile again whenever something that it read changes" },
  ],
  async run({ dir, flags }) {
    if (flags.has("watch")) {
      if (flags.has("check")) throw new UsageError("Choose one of --check and --watch.");
      await (await import("../../commands/dev/run.js")).generateOnChange(dir);
      return true;
    }
    const { checkFresh, generate } = await import("../../compile.js");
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
};

const DEV: Command = {
  name: "dev",
  takesRest: true,
  help: "Serve the project, and swap the server at each edit. Its flags follow --",
  flags: [
    { name: "http", help: "Serve HTTP in place of stdio, with a form for each tool at /docs" },
    { name: "port", value: "N", help: "The port (3000); 0 picks a free one" },
  ],
  async run({ dir, flags, rest }) {
    const ports = (flags.get("port") ?? []).map((port) => `--port=${port}`);
    await (await import("../../commands/dev/run.js")).develop(dir, [
      ...(flags.has("http") ? ["--http"] : []),
      ...ports,
      ...rest,
    ]);
    return true;
  },
};

const DOCS: Command = {
  name: "docs",
  help: "Build the manual as a static site, with llms.txt",
  flags: [{ name: "out", value: "DIR", help: "The folder to write it in" }],
  async run({ dir, flags }) {
    const out = flags.get("out")?.at(-1);
    if (!out) throw new UsageError("docs needs a folder to write in: toolwright docs --out DIR");
    const [{ check }, { writeSite }] = await Promise.all([
      import("../../compile.js"),
      import("../../commands/docs/write.js"),
    ]);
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

export const BUILDING: readonly Command[] = [GENERATE, DEV, DOCS];
