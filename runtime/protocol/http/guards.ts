// Keeps web pages from a server that they were not meant to reach.
import { UsageError } from "../../contract/errors.js";
import { isLoopback } from "../../contract/loopback.js";
import { publicEndpoint } from "./address.js";
import { refuse } from "./respond.js";
import type { HttpOptions, HttpRequest, HttpResponse, HttpStage } from "./types.js";

/** `isLocalOnly` is undefined when another program owns the socket, and each request's own address then decides. */
export function guards(options: HttpOptions, isLocalOnly: boolean | undefined, isAuthenticated: boolean): HttpStage {
  const origins = new Set(options.allowOrigins?.map(normaliseOrigin));
  const hosts = new Set(options.allowHosts?.map(normaliseHost));
  const publicHost = options.publicUrl === undefined ? undefined : publicEndpoint(options.publicUrl).hostname;
  const isAllowedHost = (host: string): boolean =>
    hosts.has(withoutPort(host).toLowerCase()) || withoutPort(host).toLowerCase() === publicHost;
  const isOwnOrigin = (origin: string, host: string): boolean => {
    if (!URL.canParse(origin)) return false;
    const url = new URL(origin);
    // With no token, a page that has pointed its own name at this server would pass as the server's own page.
    return isLoopback(url.hostname) || (url.host === host && (isAuthenticated || isAllowedHost(host)));
  };
  return (request, response, next) => {
    const { host = "", origin } = request.headers;
    const isLocal = isLocalOnly ?? isLoopback(request.localAddress ?? "");
    // A page can point a name of its own at 127.0.0.1, but cannot change the Host that its browser sends.
    if ((isLocal || hosts.size > 0) && !isLoopback(withoutPort(host)) && !isAllowedHost(host))
      return refuse(
        response,
        403,
        "The Host header does not name this machine. The server's --allow-host admits a name.",
      );
    if (origin !== undefined && origins.has(origin)) allowOrigin(origin, request, response);
    else if (origin !== undefined && !isOwnOrigin(origin, host))
      return refuse(response, 403, "This origin is not allowed. The server's --allow-origin admits one.");
    if (request.method === "OPTIONS") return response.send(204, { allow: "GET, POST, DELETE, OPTIONS" });
    return next(request, response);
  };
}

function allowOrigin(origin: string, request: HttpRequest, response: HttpResponse): void {
  response.setHeader("access-control-allow-origin", origin);
  response.setHeader("access-control-expose-headers", "Mcp-Session-Id, WWW-Authenticate, Retry-After");
  response.setHeader("vary", "Origin");
  if (request.method !== "OPTIONS") return;
  response.setHeader("access-control-allow-methods", "GET, POST, DELETE");
  response.setHeader("access-control-allow-headers", request.headers["access-control-request-headers"] ?? "");
  response.setHeader("access-control-max-age", "600");
}

function withoutPort(host: string): string {
  return host.replace(/:\d+$/, "");
}

function normaliseHost(given: string): string {
  if (/^([\w.-]+|\[[\da-f:.]+\])(:\d+)?$/i.test(given)) return withoutPort(given).toLowerCase();
  throw new UsageError(`"${given}" is not a host's name. Write it with no scheme or path, such as mcp.example.com.`);
}

function normaliseOrigin(given: string): string {
  const url = URL.canParse(given) ? new URL(given) : undefined;
  if (url?.host && (url.pathname === "/" || url.pathname === "")) return `${url.protocol}//${url.host}`;
  throw new UsageError(`"${given}" is not an origin. Write it as a browser does, such as https://app.example.com.`);
}
