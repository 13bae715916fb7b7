import { UsageError } from "toolwright/internal/compiler";
import { type Command, print, report } from "../command.js";

export const DIFF: Command = {
  name: "diff",
  help: "Sort the changes since a release, and fail on those that break callers or weaken safety",
  flags: [{ name: "against", value: "REF|FILE", help: "A git commit, branch or tag, or a catalog.json" }],
  async run({ dir, flags }) {
    const against = flags.get("against")?.at(-1);
    if (!against) throw new UsageError("Usage: toolwright diff --against GIT_REF|catalog.json");
    const { compareWith, readEarlier } = await import("./index.js");
    const earlier = readEarlier(dir, against);
    const outcome = await (await import("../../compile.js")).check(dir);
    report(outcome, " Nothing was compared.");
    if (!outcome.model) return false;
    const { lines, isSafe } = compareWith(earlier, outcome.model);
    print(lines);
    return isSafe;
  },
};
