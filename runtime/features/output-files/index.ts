// The argument `outputFile`, which sends a result to a workspace file in place of the client.
import type { ToolModule } from "../../contract/definition.js";
import { lazy } from "../../contract/lazy.js";
import type { Core } from "../../core/core.js";
import type { CallPlugin } from "../../core/pipeline/plugin.js";
import type { CallWorkspaces } from "../../sandbox/call-workspaces.js";

export function outputFiles(
  { catalog, secrets }: Pick<Core, "catalog" | "secrets">,
  workspaces: () => Promise<CallWorkspaces>,
): CallPlugin {
  const load = lazy(async () => new (await import("./output-file.js")).OutputFiles(await workspaces(), secrets));
  const isOffered = (module: ToolModule): boolean => module.outputFile === true && !catalog.isReadOnly;
  return {
    stages: {
      input: async (_tool, module) => isOffered(module) && (await load()).take,
      result: async (_tool, module) => isOffered(module) && (await load()).save,
    },
  };
}
