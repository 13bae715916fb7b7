// The server as an OAuth resource server.
import type { IncomingMessage, ServerResponse } from "node:http";
import type { Principal } from "../../core/caller.js";
import type { Engine } from "../../core/engine.js";
import { errorMessage, UsageError } from "../../contract/errors.js";
import { bearerOf } from "./guards.js";
import { Issuer } from "./issuer.js";
import { refuse, sendJson } from "./respond.js";

const METADATA_PATH = "/.well-known/oauth-protected-resource";

export class Identity {
  readonly #issuer: Issuer;

  constructor(
    private readonly engine: Engine,
    private readonly auth: { issuer: string; audience: string },
  ) {
    if (engine.token !== undefined)
      throw new UsageError("Use either --auth-issuer or a token (--token, MCP_TOKEN), not both.");
    this.#issuer = new Issuer(auth.issuer, auth.audience);
  }

  /** False if the path is not that of the metadata, which anyone may read. */
  serveMetadata(path: string, request: IncomingMessage, response: ServerResponse): boolean {
    if (request.method !== "GET" || (path !== METADATA_PATH && !path.startsWith(`${METADATA_PATH}/`))) return false;
    const { catalog, definition } = this.engine;
    const metadata = {
      resource: this.#audienceUrl ? this.auth.audience : this.#addressFor(request).href,
      authorization_servers: [this.auth.issuer],
      scopes_supported: catalog.scopes.length > 0 ? catalog.scopes : undefined,
      bearer_methods_supported: ["header"],
      resource_name: definition.title ?? definition.name,
    };
    response.setHeader("access-control-allow-origin", "*");
    sendJson(response, 200, JSON.stringify(metadata));
    return true;
  }

  /** False if the request has been answered here. */
  async identify(request: IncomingMessage, response: ServerResponse): Promise<Principal | false> {
    const token = bearerOf(request);
    let verdict: Principal | string | undefined;
    try {
      verdict = token === undefined ? undefined : await this.#issuer.verify(token);
    } catch (error) {
      this.engine.log.write("error", "auth.issuer-failed", {
        error: errorMessage(error),
        cause: (error as Error).cause && errorMessage((error as Error).cause),
      });
      response.setHeader("retry-after", "5");
      return refuse(
        response,
        503,
        "The token cannot be checked, since the issuer's keys are out of reach. The server's log has the cause.",
      );
    }
    if (typeof verdict === "object") return verdict;
    // A caller lists only what its scopes allow, so it could not learn later what else to ask for.
    this.challenge(request, response, verdict && "invalid_token", this.engine.catalog.scopes);
    return refuse(
      response,
      401,
      verdict ? `The token is refused: ${verdict}.` : `This server needs a token from ${this.auth.issuer}.`,
    );
  }

  challenge(
    request: IncomingMessage,
    response: ServerResponse,
    error: string | undefined,
    scopes: readonly string[],
  ): void {
    const { origin, pathname } = this.#addressFor(request);
    const parameters = [
      error && `error="${error}"`,
      scopes.length > 0 && `scope="${scopes.join(" ")}"`,
      `resource_metadata="${origin}${METADATA_PATH}${pathname.replace(/\/$/, "")}"`,
    ];
    response.setHeader("www-authenticate", `Bearer ${parameters.filter(Boolean).join(", ")}`);
  }

  get #audienceUrl(): URL | undefined {
    const { audience } = this.auth;
    return /^https?:\/\//.test(audience) && URL.canParse(audience) ? new URL(audience) : undefined;
  }

  /** The endpoint as this client reaches it. Behind a proxy that ends TLS, only the audience may know the scheme. */
  #addressFor({ headers: { host = "", "x-forwarded-proto": scheme } }: IncomingMessage): URL {
    const own = `${scheme === "https" ? "https" : "http"}://${host}/mcp`;
    const isUsable = /^[\w.:[\]-]+$/.test(host) && URL.canParse(own);
    const audience = this.#audienceUrl;
    if (audience && (audience.host === host || !isUsable)) return audience;
    return new URL(isUsable ? own : "http://localhost/mcp");
  }
}
