import { type ToolResult, UNEXPECTED } from "../../contract/content.js";
import { isInterruption, isRpcError, RpcCode } from "../../contract/errors.js";
import { getOwn } from "../../contract/json.js";
import type { CallKind, CallOutcome, CallRecord } from "../call-record.js";
import type { Emitter } from "../emitter.js";
import type { Stage } from "./stage.js";

export interface Ending {
  outcome: CallOutcome | "moved";
  code?: string | undefined;
}

export function record<Reply extends object>(records: Emitter<CallRecord>): Stage<Reply> {
  const timed: Stage<Reply> = (call, next) => {
    const startedAt = Date.now();
    const emit = ({ outcome, code }: Ending): void => {
      const { kind, id, entry, caller } = call;
      // A call that moved is recorded where it runs.
      if (outcome !== "moved")
        records.emit({ kind, id, name: entry.name, caller, outcome, code, ms: Date.now() - startedAt });
    };
    return next(call).then(
      (reply) => {
        emit(endingOfReply(reply));
        return reply;
      },
      (thrown: unknown) => {
        emit(endingOfThrown(thrown, call.kind));
        throw thrown;
      },
    );
  };
  return (call, next) => (records.hasListeners ? timed(call, next) : next(call));
}

export function endingOfReply(reply: Partial<ToolResult>): Ending {
  if (!reply.isError) return { outcome: "ok" };
  return { outcome: reply[UNEXPECTED] ? "failed" : "error", code: codeIn(reply._meta?.["toolwright/error"]) };
}

/** A resource or prompt has no error result, so all its failures come this way. */
function endingOfThrown(thrown: unknown, kind: CallKind): Ending {
  if (isInterruption(thrown)) return { outcome: thrown.kind };
  if (!isRpcError(thrown)) return { outcome: "failed" };
  if (thrown.neededScopes) return { outcome: "denied" };
  if (kind === "tool" || thrown.code === RpcCode.missingCapability) return { outcome: "refused" };
  const code = codeIn(thrown.data);
  return { outcome: code === "failed" ? "failed" : "error", code };
}

function codeIn(details: unknown): string | undefined {
  return getOwn(details, "code") as string | undefined;
}
