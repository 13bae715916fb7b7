import type { Callable, Entry } from "../contract/definition.js";
import type { Engine } from "./engine.js";
import { RpcCode, RpcError } from "../contract/errors.js";
import { authorise } from "./scopes.js";
import { Call, type Loaded } from "./call.js";
import type { Caller } from "./caller.js";
import { errorDetails, errorText } from "./tool-result.js";

/** Runs a resource, a prompt or a completion. These change nothing, and the protocol has no error result for them. */
export async function lookUp<Module extends Callable, T>(
  engine: Engine,
  entry: Entry<Module>,
  caller: Caller,
  work: (call: Call, loaded: Loaded<Module>) => Promise<T>,
): Promise<T> {
  authorise(caller.principal, entry);
  const call = new Call(engine, caller, entry.name, false);
  try {
    return await caller.cancellation.race(call.load(entry).then((loaded) => work(call, loaded)));
  } catch (thrown) {
    const error = call.toToolError(thrown);
    const isServerFault = error.code === "failed" || error.code === "timeout";
    const message = [errorText(error), ...(call.heldMessages ?? [])].join("\n");
    throw new RpcError(isServerFault ? RpcCode.internal : RpcCode.invalidParams, message, errorDetails(error));
  } finally {
    call.end();
  }
}

/** The steps from arguments that came as text to the handler's value. */
export async function runWithText(call: Call, loaded: Loaded, given: unknown): Promise<unknown> {
  const input = call.accept(loaded, given, true);
  call.startDeadline(loaded.module, input);
  return call.invoke(loaded, loaded.module.hasPaths ? await call.resolvePaths(loaded, input) : input);
}
