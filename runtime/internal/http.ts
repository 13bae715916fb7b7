// The `http:` backend.
import type { HttpPlan } from "../backends/http/plan.js";
import { readReply } from "../backends/http/reply.js";
import { requestOf } from "../backends/http/request.js";
import { hasCredentials, type Sender, send } from "../backends/http/send.js";
import { fillText } from "../contract/placeholders.js";
import { callOf, type ReadOnlyContext } from "../core/context.js";
import type { JsonObject } from "../contract/json.js";

export function http(plan: HttpPlan): (input: object, ctx: ReadOnlyContext) => Promise<never> {
  return async (input, ctx) => {
    const call = callOf(ctx);
    const { secrets, deadline } = call;
    const values = { input: input as JsonObject, config: ctx.config as JsonObject };
    const sender: Sender = { signal: ctx.signal, deadline, hasCredentials: (sent) => hasCredentials(secrets, sent) };
    const reply = await send(sender, plan, await requestOf(call, plan, values));
    const advice = plan.errors?.[reply.status];
    return readReply(plan, reply, secrets, advice && fillText(advice, values)) as never;
  };
}
