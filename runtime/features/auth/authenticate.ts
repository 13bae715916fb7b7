// `server.authenticate`: the author's own sign-in.
import type { Hook } from "../../contract/definition.js";
import type { Awaitable } from "../../contract/lazy.js";
import { type Principal, readPrincipal } from "../../contract/principal.js";
import type { Core } from "../../core/core.js";
import { type HookContext, type HookParts, hookCaller } from "../../core/hooks.js";
import { originOf } from "../../protocol/http/address.js";
import type { HttpPlugin } from "../../protocol/http/plugin.js";
import { refuse } from "../../protocol/http/respond.js";
import { bearerIn, withBearer } from "./bearer.js";

export interface SignInRequest {
  readonly method: string;
  readonly url: string;
  readonly headers: Headers;
}

/** Gives the caller, or nothing to refuse the request. */
export type Authenticate<Config = unknown, Services = unknown> = (
  request: SignInRequest,
  context: HookContext<Config, Services>,
) => Awaitable<(Pick<Principal, "id"> & Partial<Principal>) | undefined | null>;

export function identifier(
  core: HookParts & Pick<Core, "catalog">,
  hook: () => Promise<Hook>,
): (request: SignInRequest) => Promise<Principal | undefined> {
  const run = hookCaller(core, hook);
  return async (request) => {
    const stated = await run(request);
    if (stated === undefined || stated === null) return undefined;
    const principal = readPrincipal(stated);
    if (typeof principal === "string") throw new TypeError(`authenticate returned no principal: ${principal}.`);
    return withBearer(core.catalog.withImpliedScopes(principal), bearerIn(request.headers.get("authorization")));
  };
}

export function ownSignIn(core: HookParts & Pick<Core, "catalog" | "log">, hook: () => Promise<Hook>): HttpPlugin {
  const identify = identifier(core, hook);
  return {
    challenge: (_request, response, scopes) =>
      response.setHeader("www-authenticate", `Bearer error="insufficient_scope", scope="${scopes.join(" ")}"`),
    async guarded(request, response, next) {
      const { method, originalPath, query } = request;
      const headers = new Headers(
        Object.entries(request.headers).flatMap(([name, value]) =>
          name.startsWith(":") || value === undefined ? [] : [[name, value]],
        ),
      );
      let principal: Principal | undefined;
      try {
        principal = await identify({ method, url: originOf(request) + originalPath + query, headers });
      } catch (error) {
        const reference = core.log.failure("auth.failed", error);
        response.setHeader("retry-after", "5");
        return refuse(
          response,
          503,
          `The caller cannot be checked now. The server's log has the cause under the reference ${reference}.`,
        );
      }
      if (!principal) {
        response.setHeader("www-authenticate", "Bearer");
        return refuse(response, 401, "This server does not know the caller. Send the credentials that it expects.");
      }
      request.principal = principal;
      return response.isClosed ? undefined : next(request, response);
    },
  };
}
