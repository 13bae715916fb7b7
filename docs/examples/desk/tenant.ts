import { ToolError } from "toolwright/runtime";
import type { Middleware } from "./generated/types.js";

const tenant: Middleware = (call, next) => {
  if (!call.ctx.principal.claims.tenant) throw new ToolError("You belong to no company here.", { code: "no-tenant" });
  return call.name === "open-ticket" || call.name === "start-draft" ? next({ title: call.input.title.trim() }) : next();
};
export default tenant;
