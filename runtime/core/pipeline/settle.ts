// A call ends here, when it is cancelled too, and what was thrown becomes what the client may know.
import { plainText, type ToolResult, UNEXPECTED } from "../../contract/content.js";
import { isInterruption, isRpcError, isToolError, RpcCode, RpcError, ToolError } from "../../contract/errors.js";
import type { Call } from "./call.js";
import type { Log } from "../log.js";
import { errorDetails, errorResult, errorText, UnusableResult } from "./tool-result.js";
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

function toToolError(error: unknown, { id, entry: { name } }: Call, log: Log): ToolError {
  if (isToolError(error)) return error;
  if (isRpcError(error) || isInterruption(error)) throw error;
  const reference = log.failure("call.failed", error, { name, id });
  if (error instanceof UnusableResult) {
    const message = `${name} ran and took effect, so do not repeat it. Only its result is lost, since it does not fit the tool's output. The server's log has the cause under the reference ${reference}.`;
    return new ToolError(message, { code: "result-lost" });
  }
  const cause = isMissingChunk(error) ? "The server was rebuilt while it ran, and needs a restart. " : "";
  const message = `${name} failed. ${cause}The server's log has the cause under the reference ${reference}.`;
  return new ToolError(message, { code: "failed" });
}

function isMissingChunk(error: unknown): boolean {
  return error instanceof Error && /Cannot find module '[^']*[\\/]dist[\\/]chunks[\\/]/.test(error.message);
}
