import path from "node:path";
import { UsageError } from "toolwright/internal/compiler";
import { costLines, diagnosticsJson, githubAnnotation } from "../../commands/report.js";
import { type Command, contents, print, report } from "../../commands/command.js";

const FORMATS = ["text", "json", "github"];

const CHECK: Command = {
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

const TEST: Command = {
  name: "test",
  words: ["[tool|group]"],
  takesRest: true,
  help: "Run the examples, each on a new server. Its flags may follow --",
  flags: [{ name: "open-world", help: "Also run the examples of tools that reach outside" }],
  async run({ dir, words: [only], flags, rest }) {
    const { buildForExamples, runExamples } = await import("../../commands/test/run.js");
    const built = await buildForExamples(dir);
    report(built, " No example was run.");
    if (!built.model) return false;
    return runExamples(
      built.model,
      built.dist,
      { only, isOpenWorld: flags.has("open-world"), serverFlags: rest },
      print,
    );
  },
};

const DIFF: Command = {
  name: "diff",
  help: "Sort the changes since a release, and fail on those that break callers or weaken safety",
  flags: [{ name: "against", value: "REF|FILE", help: "A git commit, branch or tag, or a catalog.json" }],
  async run({ dir, flags }) {
    const against = flags.get("against")?.at(-1);
    if (!against) throw new UsageError("Usage: toolwright diff --against GIT_REF|catalog.json");
    const { compareWith, readEarlier } = await import("../../commands/diff/index.js");
    const earlier = readEarlier(dir, against);
    const outcome = await (await import("../../compile.js")).check(dir);
    report(outcome, " Nothing was compared.");
    if (!outcome.model) return false;
    const { lines, isSafe } = compareWith(earlier, outcome.model);
    print(lines);
    return isSafe;
  },
};

export const CHECKING: readonly Command[] = [CHECK, TEST, DIFF];
