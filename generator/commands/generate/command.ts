import { UsageError } from "toolwright/internal/compiler";
import { type Command, contents, print, report } from "../command.js";

export const GENERATE: Command = {
  name: "generate",
  help: "Compile specs/ to generated/, docs/tools.md and dist/server.js",
  flags: [
    { name: "check", help: "Write nothing, and fail if the committed output is stale" },
    { name: "watch", help: "Compile again whenever something that it read changes" },
  ],
  async run({ dir, flags }) {
    if (flags.has("watch")) {
      if (flags.has("check")) throw new UsageError("Choose one of --check and --watch.");
      await (await import("../dev/run.js")).generateOnChange(dir);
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
