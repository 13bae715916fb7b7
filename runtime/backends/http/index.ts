// The `http:` backend.
import { fillText } from "../../contract/placeholders.js";
import { callOf } from "../../core/pipeline/context.js";
import type { Backend } from "../backend.js";
import type { HttpPlan } from "./plan.js";
import { readReply } from "./reply.js";
import { requestOf } from "./request.js";
import { hasCredentials, type Sender, send } from "./send.js";

export const http: Backend<HttpPlan> = (plan, parts) => async (input, ctx) => {
  const { secrets } = parts;
  const { deadline } = callOf(ctx);
  const values = { input, config: ctx.config };
  const sender: Sender = { signal: ctx.signal, deadline, hasCredentials: (sent) => hasCredentials(secrets, sent) };
  const reply = await send(sender, plan, await requestOf(parts, plan, values, ctx.workspace));
  const advice = plan.errors?.[reply.status];
  return readReply(plan, reply, secrets, advice && fillText(advice, values));
};
