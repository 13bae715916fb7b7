// The `http:` backend.
import type { HttpPlan } from "../backends/http/plan.js";
import { readReply } from "../backends/http/reply.js";
import { requestOf } from "../backends/http/request.js";
import { send } from "../backends/http/send.js";
import { callOf, type ReadOnlyContext } from "../call/context.js";
import type { JsonObject } from "../core/json.js";

export function http(plan: HttpPlan): (input: object, ctx: ReadOnlyContext) => Promise<never> {
  return async (input, ctx) => {
    const call = callOf(ctx);
    const request = await requestOf(call, plan, { input: input as JsonObject, config: ctx.config as JsonObject });
    return readReply(plan, await send(call, plan, request), call.secrets) as never;
  };
}
