// A tool's `worker`.
import { didYouMean } from "toolwright/internal/compiler";
import type { BackendReader } from "./backend.js";
import { commandLineOf, namedParts } from "./behavior.js";

export const worker: BackendReader = {
  read(scope, tool, { ownName }) {
    const pool = tool.value.worker!;
    const declared = scope.workers.get(pool);
    if (!declared) {
      const advice = didYouMean(pool, scope.workers.keys()) || ' Declare it under "workers".';
      scope.build.unknownName(tool.at("worker"), "unknown-worker", `"${pool}" is not a worker.${advice}`);
    }
    const { target, details } = commandLineOf(scope, declared?.folder ?? ".", declared?.command);
    const behavior = {
      // A worker that its setup launches is known only by its name.
      target: declared?.command ? target : { worker: pool },
      // The method follows the tool's name, and a rename with an alias breaks no caller.
      details: { method: ownName, ...details, ...namedParts("variable", Object.entries(declared?.env ?? {})) },
    };
    return { plan: { pool, method: ownName }, keepsState: true, behavior };
  },
};
