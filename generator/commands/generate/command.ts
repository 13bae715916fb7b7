import { UsageError } from "toolwright/internal/compiler";
import { type Command, contents, print, report } from "../command.js";

export const GENERATE: Command = {
  name: "generate",
  help: "Compile specs/ to generated/, docs/tools.md and dist/server.js",
  flags: [
    { name: "check", help: "Write nothing, and fail if the committed output is stale" },
    { name: "clean", help: "Keep nothing in dist/ for servers that still run an earlier build" },
    { name: "watch", help: "Compile again whenever something that it read changes" },
  ],
  async run({ dir, flags }) {
    const modes = ["check", "clean", "watch"].filter((name) => flags.has(name));
    if (modes.length > 1) throw new UsageError(`Choose one of --${modes.join(" and --")}.`);
    if (flags.has("watch")) {
      await (await import("../dev/run.js")).generateOnChange(dir);
      return true;
    }
    const { checkFresh, generate } = await import("../../compile.js");
    const isCheck = flags.has("check");
    const outcome = await (isCheck ? checkFresh(dir) : generate(dir, { isClean: flags.has("clean") }));
    const { checkChangedHandlers } = await import("../../handler-check/index.js");
    const checked = outcome.model && !isCheck ? await checkChangedHandlers(outcome.model, outcome.created) : undefined;
    outcome.diagnostics.push(...(checked?.warnings ?? []));
    report(outcome, isCheck ? "" : " Nothing was written.");
    if (!outcome.model) return false;
    if (checked?.note) print([checked.note]);
    print((outcome.created ?? []).map((file) => `Created ${file}`));
    print([
      isCheck ? "The generated files are up to date." : `Generated ${contents(outcome)}. Run: node dist/server.js`,
    ]);
    return true;
  },
};
