import { CALLER_FLAGS, type Command, print, report, serverFlagsOf } from "../command.js";

export const TEST: Command = {
  name: "test",
  words: ["[tool|group]"],
  takesRest: true,
  help: "Run the examples, each on a new server. Its flags may follow --",
  flags: [
    { name: "open-world", help: "Also run the examples of tools that reach outside" },
    { name: "real-databases", help: "Use the databases that the settings name, and not fresh ones" },
    ...CALLER_FLAGS,
  ],
  async run({ dir, words: [only], flags, rest }) {
    const { buildForExamples, runExamples } = await import("./run.js");
    const hasRealDatabases = flags.has("real-databases");
    const built = await buildForExamples(dir, hasRealDatabases);
    report(built, " No example was run.");
    if (!built.model) return false;
    return runExamples(
      built.model,
      built.dist,
      { only, isOpenWorld: flags.has("open-world"), hasRealDatabases, serverFlags: serverFlagsOf({ flags, rest }) },
      print,
    );
  },
};
