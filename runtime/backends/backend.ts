import type { JsonObject } from "../contract/json.js";
import type { Awaitable } from "../contract/lazy.js";
import type { BackendParts } from "../core/pipeline/invoke.js";
import type { ReadOnlyContext } from "./context.js";

/** Makes one tool's handler from the plan that the compiler emitted. It is called once, at the tool's first call. */
export type Backend<Plan> = (
  plan: Plan,
  parts: BackendParts,
) => Awaitable<(input: JsonObject, ctx: ReadOnlyContext<JsonObject, unknown, string, string>) => Promise<unknown>>;
