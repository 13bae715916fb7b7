// The earlier names of a tool's arguments, which are accepted and not listed.
import type { CallPlugin } from "../../core/pipeline/plugin.js";

export function fieldAliases(): CallPlugin {
  return {
    stages: {
      input: async (_tool, { fieldAliases: aliases }) =>
        aliases && (await import("./stage.js")).renameArguments(aliases),
    },
  };
}
