// All that a call says to its client is masked here, so that no front end has to know of secrets.
import { IS_JSON, type ToolResult, UNEXPECTED } from "../../contract/content.js";
import { isRpcError, RpcError } from "../../contract/errors.js";
import type { Caller } from "../caller.js";
import type { Secrets } from "../secrets.js";
import type { Stage } from "./stage.js";

/** The members of a caller that take text to the client. */
export type Outlet = Pick<Caller, "ask" | "progress" | "log" | "cancellation">;

export function maskedOutlet(caller: Caller, secrets: Secrets): Outlet {
  // Nothing checks the types of what a handler passes.
  const mask = <Value>(data: Value): Value => secrets.redact({ data }).data;
  return {
    cancellation: caller.cancellation,
    ask: (question) => caller.ask({ ...question, params: secrets.redact(question.params) }),
    progress: (done, total, message) => caller.progress(done, total, mask(message)),
    log: (level, message) => caller.log(level, mask(message)),
  };
}

export function maskReply<Reply extends object>(secrets: Secrets): Stage<Reply> {
  const maskResult = (reply: Reply): Reply => {
    const masked = secrets.redact(reply);
    if (masked === reply) return reply;
    // A copy has lost its symbols.
    const { [IS_JSON]: isJson, [UNEXPECTED]: isUnexpected } = reply as Partial<ToolResult>;
    return { ...masked, [IS_JSON]: isJson, [UNEXPECTED]: isUnexpected };
  };
  const maskError = (error: unknown): never => {
    if (!isRpcError(error)) throw error;
    const { message, data } = secrets.redact({ message: error.message, data: error.data });
    throw Object.assign(new RpcError(error.code, message, data), { neededScopes: error.neededScopes });
  };
  return (call, next) => next(call).then(maskResult, maskError);
}
