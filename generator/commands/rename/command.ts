import { UsageError } from "toolwright/internal/compiler";
import type { Command } from "../command.js";

const FORMS = { tool: "OLD NEW", field: "TOOL OLD NEW", schema: "OLD NEW" };

export const RENAME: Command = {
  name: "rename",
  words: ["KIND", "[TOOL]", "OLD", "NEW"],
  help: "Rename a tool, a field or a schema, in the specs and the code",
  flags: [{ name: "dry-run", help: "Show the change, and write nothing" }],
  async run({ dir, words: [kind = "", ...names], flags }) {
    const form = Object.entries(FORMS).find(([each]) => each === kind)?.[1];
    if (form?.split(" ").length !== names.length) {
      const forms = Object.entries(FORMS).map((each) => `  toolwright rename ${each.join(" ")}`);
      throw new UsageError(["Usage:", ...forms].join("\n"));
    }
    return (await import("./run.js")).rename(dir, kind, names, flags.has("dry-run"));
  },
};
