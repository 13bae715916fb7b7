import type { Core } from "../../core/core.js";
import type { CallPlugin } from "../../core/pipeline/plugin.js";

/** The author's own code around each call. */
export function middleware({ definition }: Pick<Core, "definition">): CallPlugin {
  const load = definition.middleware;
  if (!load) return {};
  return {
    stages: {
      around: async (entry, loaded, parts) =>
        (await import("./stage.js")).middlewareStage(await load(), entry, loaded, parts),
    },
  };
}
