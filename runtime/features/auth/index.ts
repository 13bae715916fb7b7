// Who may call over a socket: anyone on this machine, the holder of one token, or the users of an OAuth issuer.
import { UsageError } from "../../contract/errors.js";
import type { FlagSet } from "../../contract/flags.js";
import { isLoopback } from "../../contract/loopback.js";
import type { Catalog } from "../../core/catalog.js";
import type { Core } from "../../core/core.js";
import type { HookParts } from "../../core/hooks.js";
import type { CoreOptions } from "../../core/options.js";
import { refuse } from "../../protocol/http/respond.js";
import type { HttpOptions, HttpStage } from "../../protocol/http/types.js";
import type { OAuthOptions } from "./issuer.js";
import type { Plugin } from "../../protocol/http/plugin.js";

export interface AuthOptions {
  /** A bearer token that HTTP requests must carry. */
  token?: string;
  /** Accept on HTTP only the JWTs that this OAuth issuer made for this audience. */
  auth?: OAuthOptions;
  /** Allow listening beyond loopback with no token. */
  allowUnauthenticated?: boolean;
}

export const authFlags: FlagSet<AuthOptions> = {
  flags: [
    {
      name: "token",
      value: "VALUE|generate",
      help: "Require this bearer token on HTTP (or MCP_TOKEN)",
      needs: "socket",
    },
    { name: "auth-issuer", value: "URL", help: "Require a JWT from this OAuth issuer", needs: "http" },
    {
      name: "auth-audience",
      value: "VALUE",
      help: "What that JWT must be for, as a rule this server's URL",
      needs: "http",
    },
    {
      name: "auth-audience-claim",
      value: "NAME",
      help: "The claim that holds the audience (aud)",
      needs: "http",
    },
    {
      name: "auth-scope-claims",
      value: "NAMES",
      help: "Claims that hold scopes, beside scope and scp",
      needs: "http",
    },
    {
      name: "auth-scope-prefix",
      value: "TEXT",
      help: "What the issuer puts before this server's scopes",
      needs: "http",
    },
    { name: "allow-unauthenticated", help: "Allow listening beyond loopback with no token" },
  ],
  read(given) {
    const [issuer, audience] = [given.last("auth-issuer"), given.last("auth-audience")];
    if ((issuer === undefined) !== (audience === undefined))
      throw new UsageError("--auth-issuer and --auth-audience go together, or a token for any other server would do.");
    const [audienceClaim, scopeClaims, scopePrefix] = [
      given.last("auth-audience-claim"),
      given.list("auth-scope-claims"),
      given.last("auth-scope-prefix"),
    ];
    if (issuer === undefined && (audienceClaim ?? scopeClaims ?? scopePrefix) !== undefined)
      throw new UsageError("The flags that start with --auth- go with --auth-issuer.");
    return {
      token: given.last("token"),
      auth: issuer === undefined ? undefined : { issuer, audience: audience!, audienceClaim, scopeClaims, scopePrefix },
      allowUnauthenticated: given.has("allow-unauthenticated"),
    };
  },
};

export function auth(
  core: HookParts & Pick<Core, "definition" | "catalog" | "env" | "log">,
  options: AuthOptions & Pick<CoreOptions, "principal"> & Pick<HttpOptions, "publicUrl">,
): Plugin {
  const token = options.token ?? (core.env.MCP_TOKEN || undefined);
  if (token === "") throw new UsageError("The token is empty.");
  core.log.conceal(token);
  const { authenticate } = core.definition;
  const authenticates = token !== undefined || options.auth !== undefined || authenticate !== undefined;
  return {
    authenticates,
    opening({ transport, host }) {
      if (transport === "stdio") return;
      if (options.principal)
        throw new UsageError(
          "--principal is for stdio and the command line. On a socket, each caller proves who it is.",
        );
      if (authenticate && transport === "tcp")
        throw new UsageError("This server has server.authenticate, which needs an HTTP request. Use --http.");
      if (authenticate && (token !== undefined || options.auth))
        throw new UsageError(
          "This server has server.authenticate, which stands in place of --token, MCP_TOKEN and --auth-issuer.",
        );
      if (authenticate) return;
      const mustGuard = !options.allowUnauthenticated;
      if (transport === "tcp") {
        refuseUncheckedScopes(core.catalog, "TCP cannot check a token. Use --http with --auth-issuer");
        if (mustGuard && authenticates)
          throw new UsageError(
            "TCP cannot check a token. Use --http, or pass --allow-unauthenticated to serve TCP without it.",
          );
        if (mustGuard)
          requireLoopback(host, "TCP has no authentication: use --http with --token, or pass --allow-unauthenticated.");
      } else {
        if (mustGuard && !authenticates)
          requireLoopback(host, "Pass --token or --auth-issuer, or else --allow-unauthenticated.");
        if (!options.auth) refuseUncheckedScopes(core.catalog, "Pass --auth-issuer and --auth-audience");
        else if (token !== undefined)
          throw new UsageError("Use either --auth-issuer or a token (--token, MCP_TOKEN), not both.");
      }
    },
    async http({ transport }) {
      if (transport === "fetch" && !authenticates && !options.allowUnauthenticated) return { guarded: refuseAll };
      if (authenticate) return (await import("./authenticate.js")).ownSignIn(core, authenticate);
      if (options.auth) return (await import("./oauth.js")).resourceServer(core, options.auth, options.publicUrl);
      return token === undefined ? undefined : { guarded: (await import("./token.js")).requireToken(token) };
    },
  };
}

const refuseAll: HttpStage = (_request, response) =>
  refuse(
    response,
    403,
    "This server cannot tell who calls. Give it a token, an issuer or server.authenticate, or else allowUnauthenticated (MCP_ALLOW_UNAUTHENTICATED=1).",
  );

function requireLoopback(host: string | undefined, remedy: string): void {
  if (host === undefined || isLoopback(host)) return;
  throw new UsageError(`Listening on ${host} would let anyone who reaches it run every tool. ${remedy}`);
}

function refuseUncheckedScopes(catalog: Catalog, remedy: string): void {
  const scoped = [...catalog.tools.values(), ...catalog.resources, ...catalog.prompts].find((entry) => entry.scopes);
  if (!scoped) return;
  const problem = `"${scoped.name}" has scopes, and this server has no way to check them.`;
  throw new UsageError(`${problem} ${remedy}, or leave its group out with --groups.`);
}
