// What is served at each path, and the checks that come before it.
import type { IncomingMessage, ServerResponse } from "node:http";
import { ANONYMOUS } from "../../core/caller.js";
import { isRpcError } from "../../contract/errors.js";
import { mayUse } from "../../core/scopes.js";
import type { Dispatcher } from "../../protocol/dispatcher.js";
import { Backlog } from "../backlog.js";
import { refuseUncheckedScopes } from "../listener.js";
import { Endpoint, type Visit } from "./endpoint.js";
import { Guards } from "./guards.js";
import { DEFAULT_RATE_LIMIT, RateLimit } from "./rate-limit.js";
import { noteUnsent, refuse, sendJson } from "./respond.js";
import { HttpSessions } from "./sessions.js";
import { serveStaticFile } from "./static-files.js";

export type RequestHandler = (request: IncomingMessage, response: ServerResponse) => void;

/** `isLocalOnly` is undefined when another program owns the socket. */
export async function createHandler(dispatcher: Dispatcher, isLocalOnly?: boolean): Promise<RequestHandler> {
  const { engine } = dispatcher;
  const { options } = engine;
  if (!options.auth) refuseUncheckedScopes(engine, "Pass --auth-issuer and --auth-audience");
  engine.isAudited = true;
  const guards = new Guards(engine, isLocalOnly);
  const identity = options.auth && new (await import("./identity.js")).Identity(engine, options.auth);
  const metrics = options.metrics ? await (await import("./metrics.js")).collectMetrics(engine) : undefined;
  const shared = options.redis
    ? await (await import("../../features/replicas/index.js")).joinReplicas(dispatcher)
    : undefined;
  const limit = options.rateLimit ?? (isLocalOnly === false && DEFAULT_RATE_LIMIT);
  const rateLimit = limit ? new RateLimit(limit) : undefined;
  const unsent = Backlog.ofOutput(engine.limits);
  const endpoint = new Endpoint(dispatcher, new HttpSessions(dispatcher, shared), identity, rateLimit, unsent);

  const serve = (path: string, visit: Visit): Promise<unknown> | undefined => {
    const { request, response, principal } = visit;
    if (isEndpoint(path, request)) return rateLimit?.admit(visit) === false ? undefined : endpoint.serve(visit);
    if (metrics && path === "/metrics") return metrics.serve(response);
    const page =
      options.docs && /^\/docs(\/|$)/.test(path)
        ? import("../../features/site/serve.js").then(({ serveSite }) =>
            serveSite(engine, path, request, response, (entry) => mayUse(principal, entry)),
          )
        : serveStaticFile(engine.definition, path, request, response);
    return page.then(() => noteUnsent(response, unsent));
  };

  return (request, response) => {
    const [path = ""] = (request.url ?? "").split("?", 1);
    // A probe has neither a token nor the right Host.
    if (path === "/healthz") return serveHealth(dispatcher, response);
    metrics?.count(response);
    if (identity?.serveMetadata(path, request, response) || !guards.admit(request, response)) return;
    const serving = identity
      ? identity
          .identify(request, response)
          .then((principal) => principal && !response.destroyed && serve(path, { request, response, principal }))
      : serve(path, { request, response, principal: ANONYMOUS });
    serving?.catch((error: unknown) => {
      if (request.errored || response.headersSent) return void response.destroy();
      if (isRpcError(error)) return void refuse(response, 503, error.message);
      const reference = engine.log.failure("http.failed", error);
      refuse(response, 500, `The request failed. The server's log has the cause under the reference ${reference}.`);
    });
  };
}

function isEndpoint(path: string, request: IncomingMessage): boolean {
  if (path === "/mcp" || path === "/mcp/") return true;
  // A framework that mounts this handler at a path takes that path off the URL.
  const isMounted = path === "/" && ((request as { originalUrl?: string }).originalUrl ?? request.url) !== request.url;
  return isMounted && (request.method !== "GET" || "mcp-session-id" in request.headers);
}

/** Without Redis plain calls go on, so a proxy should keep sending them. */
function serveHealth({ isStopping, engine: { replicas } }: Dispatcher, response: ServerResponse): void {
  const redis = replicas && (replicas.isConnected ? "up" : "down");
  const status = isStopping ? "stopping" : redis === "down" ? "degraded" : "ok";
  sendJson(response, isStopping ? 503 : 200, JSON.stringify({ status, redis }));
}
