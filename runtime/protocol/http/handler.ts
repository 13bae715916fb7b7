// The path of an HTTP request: the health check, the guards, the plug-ins' stages, and the endpoint.
import { isInterruption, isRpcError } from "../../contract/errors.js";

import type { Dispatcher } from "../dispatcher.js";
import { isLocalOnly, type Opening } from "../plugin.js";
import { Endpoint } from "./endpoint.js";
import { guards } from "./guards.js";
import { isForEndpoint } from "./address.js";
import { refuse, sendJson } from "./respond.js";
import type { HttpPlugin, Plugin } from "./plugin.js";
import type { HttpHandler, HttpOptions, HttpRequest, HttpResponse } from "./types.js";

/** The handler never throws or rejects. */
export async function createHandler(
  dispatcher: Dispatcher,
  opening: Opening,
  options: HttpOptions,
): Promise<(request: HttpRequest, response: HttpResponse) => Promise<void>> {
  dispatcher.open(opening);

  const guard = guards(options, isLocalOnly(opening), dispatcher.isAuthenticated);
  const plugins: readonly Plugin[] = dispatcher.parts.plugins;
  const added: HttpPlugin[] = [];
  for (const { http } of plugins) added.push((await http?.(opening, dispatcher)) ?? {});
  const endpoint = new Endpoint(dispatcher, plugins, added);
  const stages = [...added.map(({ unguarded }) => unguarded), guard, ...added.map(({ guarded }) => guarded)];
  const handle = stages.reduceRight<HttpHandler>(
    (next, stage) => (stage ? (request, response) => stage(request, response, next) : next),
    (request, response) =>
      isForEndpoint(request)
        ? endpoint.serve(request, response)
        : refuse(response, 404, "Nothing is here. MCP is served at /mcp."),
  );
  return async (request, response) => {
    // A probe has neither a token nor the right Host.
    if (request.path === "/healthz") return serveHealth(plugins, dispatcher.isStopping, response);
    try {
      await handle(request, response);
    } catch (error) {
      if (isInterruption(error) || response.status !== undefined) return response.abort();
      if (isRpcError(error)) return refuse(response, 503, error.message);
      const reference = dispatcher.parts.log.failure("http.failed", error);
      refuse(response, 500, `The request failed. The server's log has the cause under the reference ${reference}.`);
    }
  };
}

/** While a service is down plain calls go on, so a proxy should keep sending them. */
function serveHealth(plugins: readonly Plugin[], isStopping: boolean, response: HttpResponse): void {
  const probed = plugins.flatMap(({ probes = {} }) => Object.entries(probes));
  const services = Object.fromEntries(probed.map(([name, isUp]) => [name, isUp() ? "up" : "down"]));
  const status = isStopping ? "stopping" : Object.values(services).includes("down") ? "degraded" : "ok";
  sendJson(response, isStopping ? 503 : 200, JSON.stringify({ status, ...services }));
}
