// The server as an OAuth resource server.
import { errorMessage } from "../../contract/errors.js";
import type { Principal } from "../../core/caller.js";
import type { Core } from "../../core/core.js";
import { refuse, sendJson } from "../../protocol/http/respond.js";
import type { HttpPlugin } from "../../protocol/http/plugin.js";
import type { HttpRequest, HttpResponse } from "../../protocol/http/types.js";
import { Issuer } from "./issuer.js";
import { bearerOf } from "./token.js";

const METADATA_PATH = "/.well-known/oauth-protected-resource";

export function resourceServer(
  { definition, catalog, log }: Pick<Core, "definition" | "catalog" | "log">,
  auth: { issuer: string; audience: string },
): HttpPlugin {
  const issuer = new Issuer(auth.issuer, auth.audience);
  const audienceUrl =
    /^https?:\/\//.test(auth.audience) && URL.canParse(auth.audience) ? new URL(auth.audience) : undefined;
  const challenge = (request: HttpRequest, response: HttpResponse, scopes: readonly string[], error?: string): void => {
    const { origin, pathname } = endpointFor(request, audienceUrl);
    const parameters = [
      error && `error="${error}"`,
      scopes.length > 0 && `scope="${scopes.join(" ")}"`,
      `resource_metadata="${origin}${METADATA_PATH}${pathname.replace(/\/$/, "")}"`,
    ];
    response.setHeader("www-authenticate", `Bearer ${parameters.filter(Boolean).join(", ")}`);
  };
  return {
    challenge: (request, response, scopes) => challenge(request, response, scopes, "insufficient_scope"),
    unguarded(request, response, next) {
      const { method, path } = request;
      if (method !== "GET" || (path !== METADATA_PATH && !path.startsWith(`${METADATA_PATH}/`)))
        return next(request, response);
      const metadata = {
        resource: audienceUrl ? auth.audience : endpointFor(request, audienceUrl).href,
        authorization_servers: [auth.issuer],
        scopes_supported: catalog.scopes.length > 0 ? catalog.scopes : undefined,
        bearer_methods_supported: ["header"],
        resource_name: definition.title ?? definition.name,
      };
      response.setHeader("access-control-allow-origin", "*");
      return sendJson(response, 200, JSON.stringify(metadata));
    },
    async guarded(request, response, next) {
      const token = bearerOf(request);
      let verdict: Principal | string | undefined;
      try {
        verdict = token === undefined ? undefined : await issuer.verify(token);
      } catch (error) {
        const { cause } = error as Error;
        log.write("error", "auth.issuer-failed", { error: errorMessage(error), cause: cause && errorMessage(cause) });
        response.setHeader("retry-after", "5");
        const message =
          "The token cannot be checked, since the issuer's keys are out of reach. The server's log has the cause.";
        return refuse(response, 503, message);
      }
      if (typeof verdict === "object") {
        request.principal = verdict;
        return response.isClosed ? undefined : next(request, response);
      }
      // A caller lists only what its scopes allow, so it could not learn later what else to ask for.
      challenge(request, response, catalog.scopes, verdict && "invalid_token");
      return refuse(
        response,
        401,
        verdict ? `The token is refused: ${verdict}.` : `This server needs a token from ${auth.issuer}.`,
      );
    },
  };
}

/** The endpoint as this client reaches it. Behind a proxy that ends TLS, only the audience may know the scheme. */
function endpointFor(
  { headers: { host = "", "x-forwarded-proto": scheme } }: HttpRequest,
  audience: URL | undefined,
): URL {
  const own = `${scheme === "https" ? "https" : "http"}://${host}/mcp`;
  const isUsable = /^[\w.:[\]-]+$/.test(host) && URL.canParse(own);
  if (audience && (audience.host === host || !isUsable)) return audience;
  return new URL(isUsable ? own : "http://localhost/mcp");
}
