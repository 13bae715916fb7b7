// The `http:` backend.
import { fillText } from "../../contract/placeholders.js";
import { callOf } from "../../core/pipeline/context.js";
import { afterEffect } from "../after-effect.js";
import type { Backend } from "../backend.js";
import { PAGED_MAX_BYTES } from "../bounded-output.js";
import type { HttpReply } from "./exchange.js";
import type { HttpPlan } from "./plan.js";
import { failureOf, readReply } from "./reply.js";
import { requestOf } from "./request.js";
import { hasCredentials, type Sender, send } from "./send.js";

export const http: Backend<HttpPlan> = (stated, parts) => async (input, ctx) => {
  const plan = ctx.maxResult && !stated.maxBytes ? { ...stated, maxBytes: PAGED_MAX_BYTES } : stated;
  const { secrets } = parts;
  const { deadline, propagated } = callOf(ctx);
  const values = { input, config: ctx.config, principal: ctx.principal };
  const sender: Sender = { signal: ctx.signal, deadline, hasCredentials: (sent) => hasCredentials(secrets, sent) };
  const request = await requestOf(parts, plan, values, ctx.workspace);
  if (propagated) request.headers = { ...propagated, ...request.headers };
  const sendAs = async (token: Promise<string>): Promise<HttpReply> =>
    send(sender, plan, { ...request, headers: { ...request.headers, authorization: `Bearer ${await token}` } });
  const auth = plan.auth && fillText(plan.auth.onlyWith ?? [], values) !== undefined ? plan.auth.name : undefined;
  let reply = await (auth ? sendAs(ctx.token(auth)) : send(sender, plan, request));
  // A token can be revoked before it expires, and a request that was refused so has done nothing.
  if (auth && reply.status === 401 && reply.request.url === request.url)
    reply = await sendAs(ctx.token(auth, { refresh: true }));
  const advice = plan.errors?.[reply.status];
  if (reply.status < 200 || reply.status > 299) throw failureOf(reply, secrets, advice && fillText(advice, values));
  return afterEffect(callOf(ctx), () => readReply(plan, reply, secrets));
};
