import { isToolError } from "../contract/errors.js";
import type { Call } from "../core/pipeline/call.js";
import { resultLost } from "../core/pipeline/tool-result.js";

/** Reads what a program or server sent back after it succeeded. A write must not look failed because that is unusable. */
export function afterEffect<Value>(call: Call, read: () => Value): Value {
  try {
    return read();
  } catch (error) {
    if (!call.mayWrite || !isToolError(error)) throw error;
    throw resultLost(call.entry.name, error.message.replace(" Ask for less.", ""), error.code);
  }
}
