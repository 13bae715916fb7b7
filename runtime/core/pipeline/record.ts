import { type ToolResult, UNEXPECTED } from "../../contract/content.js";
import { isInterruption, isRpcError } from "../../contract/errors.js";
import type { CallOutcome, CallRecord } from "../call-record.js";
import type { Emitter } from "../emitter.js";
import type { Stage } from "./stage.js";

export function record(records: Emitter<CallRecord>): Stage {
  const timed: Stage = async (call, next) => {
    const startedAt = Date.now();
    let outcome: CallOutcome | "moved" = "failed";
    try {
      const result = await next(call);
      outcome = outcomeOfResult(result);
      return result;
    } catch (thrown) {
      outcome = outcomeOfThrown(thrown);
      throw thrown;
    } finally {
      // A call that moved is recorded where it runs.
      if (outcome !== "moved")
        records.emit({ name: call.entry.name, caller: call.caller, outcome, ms: Date.now() - startedAt });
    }
  };
  return (call, next) => (records.hasListeners ? timed(call, next) : next(call));
}

function outcomeOfResult(result: ToolResult): CallOutcome {
  if (!result.isError) return "ok";
  return result[UNEXPECTED] ? "failed" : "error";
}

function outcomeOfThrown(thrown: unknown): CallOutcome | "moved" {
  if (isInterruption(thrown)) return thrown.kind;
  if (!isRpcError(thrown)) return "failed";
  return thrown.neededScopes ? "denied" : "refused";
}
