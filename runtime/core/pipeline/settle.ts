// A call ends here, when it is cancelled too, and what was thrown becomes what the client may know.
import { plainText, type ToolResult, UNEXPECTED } from "../../contract/content.js";
import { isInterruption, isRpcError, isToolError, RpcCode, RpcError, ToolError } from "../../contract/errors.js";
import type { Call } from "./call.js";
import type { Log } from "../log.js";
import { errorDetails, errorResult, errorText, resultLost, UnusableResult } from "./tool-result.js";
import type { Stage } from "./stage.js";

/** Expected and unexpected failures both become results. Only protocol errors and interruptions are thrown. */
export function settleTool(log: Log): Stage {
  return async (call, next) => {
    let result: ToolResult | undefined;
    try {
      result = await call.caller.cancellation.race(next(call));
    } catch (thrown) {
      const error = toToolError(thrown, call, log);
      result = errorResult(error);
      if (error !== thrown) result[UNEXPECTED] = true;
    } finally {
      const ending = call.end(result);
      if (ending) await ending;
    }
    if (call.heldMessages) result.content.push(...call.heldMessages.map(plainText));
    return result;
  };
}

/** For a resource, a prompt or a completion, the protocol has no error result. */
export function settleLookup<Reply>(log: Log): Stage<Reply> {
  return async (call, next) => {
    try {
      return await call.caller.cancellation.race(next(call));
    } catch (thrown) {
      const error = toToolError(thrown, call, log);
      const isServerFault = error.code === "failed" || error.code === "timeout";
      const message = [errorText(error), ...(call.heldMessages ?? [])].join("\n");
      throw new RpcError(isServerFault ? RpcCode.internal : RpcCode.invalidParams, message, errorDetails(error));
    } finally {
      await call.end();
    }
  };
}

function toToolError(error: unknown, { id, entry: { name }, hasTakenEffect }: Call, log: Log): ToolError {
  if (isToolError(error)) return error;
  if (isRpcError(error) || isInterruption(error)) throw error;
  const reference = log.failure("call.failed", error, { name, id });
  const where = `The server's log has the cause under the reference ${reference}.`;
  if (error instanceof UnusableResult) return resultLost(name, `It does not fit the tool's output. ${where}`);
  const cause = isMissingChunk(error) ? "The server was rebuilt while it ran, and needs a restart. " : "";
  const effect = hasTakenEffect ? "Its handler had finished by then, so check what it did before you repeat it. " : "";
  return new ToolError(`${name} failed. ${cause}${effect}${where}`, { code: "failed" });
}

function isMissingChunk(error: unknown): boolean {
  return error instanceof Error && /Cannot find module '[^']*[\\/]dist[\\/]chunks[\\/]/.test(error.message);
}
