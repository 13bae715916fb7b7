import { asResult } from "../../contract/content.js";
import type { AnyHandler, Callable } from "../../contract/definition.js";
import { lazy } from "../../contract/lazy.js";
import { mapBigIntegers } from "../../contract/schema/big-integers.js";
import { Slot } from "../../contract/schema/shape.js";
import { hasNumerals } from "../../contract/numerals.js";
import type { MakeContext } from "./context.js";
import type { Core } from "../core.js";
import type { PathGuard } from "./guards.js";
import type { Loaded, Next } from "./stage.js";

/** What a backend is given, beside its plan. */
export type BackendParts = Pick<Core, "definition" | "env" | "secrets" | "log" | "lifecycle">;

/** What pipelines are made of. */
export interface PipelineParts
  extends BackendParts,
    Pick<Core, "catalog" | "limits" | "modules" | "services" | "sessions" | "records"> {
  guardPaths: PathGuard;
  makeContext: MakeContext;
}

export async function prepare<Module extends Callable>(module: Module): Promise<Loaded<Module>> {
  return { module, validators: (await module.validators()).default, input: Slot.of(module.input) };
}

/** The end of every pipeline. It runs the module's handler, or the other function of it that `load` gives. */
export function invoke(
  parts: PipelineParts,
  { handler: loadHandler, setups, owner, input: schema, takesBigIntegers }: Callable,
  load = (): Promise<AnyHandler> => loadHandler(parts as never),
): Next<unknown> {
  const handlerOnce = lazy(load);
  let handler: AnyHandler | undefined;
  return async (call) => {
    handler ??= await handlerOnce();
    const services = setups && (await parts.services.get(setups));
    call.throwIfEnded();

    const input =
      takesBigIntegers && hasNumerals(call.input) ? mapBigIntegers(Slot.of(schema), call.input, BigInt) : call.input;
    const returned = await handler(input as never, parts.makeContext(call, services, owner) as never);
    call.throwIfUnconfirmed();
    call.hasTakenEffect ||= call.mayWrite && !asResult(returned)?.isError;
    return returned;
  };
}
