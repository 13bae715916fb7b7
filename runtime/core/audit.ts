import type { Engine } from "./engine.js";
import { isInterruption, isRpcError } from "../contract/errors.js";
import type { Caller } from "./caller.js";
import { type ToolResult, UNEXPECTED } from "../contract/content.js";

/** `error` is an expected failure and `failed` any other. `paused` waits for a round trip. */
export type CallOutcome = "ok" | "error" | "failed" | "denied" | "refused" | "cancelled" | "paused";

/** Writes the audit line and counts the call. No argument is in either. */
export function recordCall(
  engine: Engine,
  tool: string,
  caller: Caller,
  ending: { result: ToolResult } | { thrown: unknown },
  startedAt: number,
): void {
  // A task that went to the queue is recorded by the replica that runs it.
  if (caller.isHandedOver) return;
  const outcome = "result" in ending ? outcomeOfResult(ending.result) : outcomeOfThrown(ending.thrown);
  const ms = Date.now() - startedAt;
  if (engine.isAudited) engine.log.audit({ caller: caller.principal.id, tool, outcome, ms, task: caller.taskId });
  engine.onCall?.(tool, outcome, ms);
}

function outcomeOfResult(result: ToolResult): CallOutcome {
  if (!result.isError) return "ok";
  return result[UNEXPECTED] ? "failed" : "error";
}

function outcomeOfThrown(thrown: unknown): CallOutcome {
  if (isInterruption(thrown)) return thrown.isPause ? "paused" : "cancelled";
  return isRpcError(thrown) && thrown.neededScopes ? "denied" : "refused";
}
