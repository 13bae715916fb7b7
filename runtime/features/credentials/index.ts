// `ctx.token`, on which the `auth` of requests and upstreams stands too.
import { lazy } from "../../contract/lazy.js";
import type { Core } from "../../core/core.js";
import type { CallPlugin } from "../../core/pipeline/plugin.js";
import type { Stage } from "../../core/pipeline/stage.js";

/** The caller's own token is never stored, so no other replica could exchange it. */
const stayHere: Stage<unknown> = (call, next) => {
  call.mayMove = false;
  return next(call);
};

export function credentials(core: Pick<Core, "definition" | "settings" | "secrets" | "log">): CallPlugin {
  const load = lazy(async () => new (await import("./tokens.js")).Tokens(core));
  const actsAsCaller = core.definition.credentials?.some(({ grant }) => grant !== "client-credentials");
  return {
    context: () => ({
      token: (call, owner) => async (name: string, options?: { refresh?: boolean }) =>
        (await load()).get(name, owner, call.caller.principal, options?.refresh === true),
    }),
    stages: { handler: (tool) => actsAsCaller && tool.hints.includes("long-running") && stayHere },
  };
}
