// The server as an OAuth resource server.
import { errorMessage } from "../../contract/errors.js";
import type { Principal } from "../../contract/principal.js";
import type { Core } from "../../core/core.js";
import { refuse, sendJson } from "../../protocol/http/respond.js";
import type { HttpPlugin } from "../../protocol/http/plugin.js";
import type { HttpRequest, HttpResponse } from "../../protocol/http/types.js";
import { endpointPathOf, originOf, publicEndpoint } from "../../protocol/http/address.js";
import { bearerIn, withBearer } from "./bearer.js";
import { Issuer, type OAuthOptions } from "./issuer.js";

const METADATA_PATH = "/.well-known/oauth-protected-resource";
/** A program that embeds the server may send it nothing but the endpoint's own path, so that serves what describes it too. */
const METADATA_QUERY = "?oauth-protected-resource";

export function resourceServer(
  { definition, catalog, log }: Pick<Core, "definition" | "catalog" | "log">,
  auth: OAuthOptions,
  publicUrl: string | undefined,
): HttpPlugin {
  const issuer = new Issuer(auth);
  const audienceUrl =
    /^https?:\/\//.test(auth.audience) && URL.canParse(auth.audience) ? new URL(auth.audience) : undefined;
  const endpointFor = (request: HttpRequest): URL => {
    if (publicUrl !== undefined) return publicEndpoint(publicUrl);
    const own = new URL(originOf(request) + endpointPathOf(request));
    // Behind a proxy that ends TLS, only the audience may know the scheme.
    return audienceUrl && (audienceUrl.host === own.host || own.host !== request.headers.host) ? audienceUrl : own;
  };
  const asIssuerNames = (scopes: readonly string[]): string[] =>
    scopes.map((scope) => (auth.scopePrefix ?? "") + scope);
  const challenge = (request: HttpRequest, response: HttpResponse, scopes: readonly string[], error?: string): void => {
    const { origin, pathname } = endpointFor(request);
    const ownsOrigin =
      !request.isRouted && request.originalPath === request.path && (publicUrl === undefined || pathname === "/mcp");
    const metadataUrl = ownsOrigin
      ? origin + METADATA_PATH + pathname.replace(/\/$/, "")
      : origin + (publicUrl ? pathname : endpointPathOf(request)) + METADATA_QUERY;
    const parameters = [
      error && `error="${error}"`,
      scopes.length > 0 && `scope="${asIssuerNames(scopes).join(" ")}"`,
      `resource_metadata="${metadataUrl}"`,
    ];
    response.setHeader("www-authenticate", `Bearer ${parameters.filter(Boolean).join(", ")}`);
  };
  return {
    challenge: (request, response, scopes) => challenge(request, response, scopes, "insufficient_scope"),
    unguarded(request, response, next) {
      const { method, path, query } = request;
      if (
        method !== "GET" ||
        (query !== METADATA_QUERY && path !== METADATA_PATH && !path.startsWith(`${METADATA_PATH}/`))
      )
        return next(request, response);
      // With the query, it was sent to the endpoint's own path, as a call is.
      const asCall = query === METADATA_QUERY ? { ...request, method: "POST" } : request;
      const metadata = {
        resource: audienceUrl && publicUrl === undefined ? auth.audience : endpointFor(asCall).href,
        authorization_servers: [auth.issuer],
        scopes_supported: catalog.scopes.length > 0 ? asIssuerNames(catalog.scopes) : undefined,
        bearer_methods_supported: ["header"],
        resource_name: definition.title ?? definition.name,
      };
      response.setHeader("access-control-allow-origin", "*");
      return sendJson(response, 200, JSON.stringify(metadata));
    },
    async guarded(request, response, next) {
      const token = bearerIn(request.headers.authorization);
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
        request.principal = withBearer(catalog.withImpliedScopes(verdict), token);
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
