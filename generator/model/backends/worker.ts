// A tool's `worker`.
import { didYouMean } from "toolwright/internal/compiler";
import type { BackendReader } from "./backend.js";

export const worker: BackendReader = {
  read(scope, tool, { ownName }) {
    const pool = tool.value.worker!;
    if (!scope.workers.has(pool)) {
      const advice = didYouMean(pool, scope.workers.keys()) || ' Declare it under "workers".';
      scope.build.unknownName(tool.at("worker"), "unknown-worker", `"${pool}" is not a worker.${advice}`);
    }
    return { plan: { pool, method: ownName }, keepsState: true };
  },
};
