// Where a client finds this server.
import { UsageError } from "../../contract/errors.js";
import type { HttpRequest } from "./types.js";

/** Behind a proxy that ends TLS, only the proxy knows the scheme. */
export function originOf({ headers: { host = "", "x-forwarded-proto": forwarded }, isSecure }: HttpRequest): string {
  const origin = `${forwarded === "https" || isSecure ? "https" : "http"}://${host}`;
  return /^[\w.:[\]-]+$/.test(host) && URL.canParse(origin) ? origin : "http://localhost";
}

/** The path of the endpoint, for a request to it or to a page beside it. */
export function endpointPathOf(request: HttpRequest): string {
  const { path, originalPath } = request;
  const own = isForEndpoint(request)
    ? originalPath
    : `${originalPath.endsWith(path) ? originalPath.slice(0, -path.length) : ""}/mcp`;
  return /^[\w./~%:@-]+$/.test(own) ? own : "/mcp";
}

/** Whether a request is for MCP, and not for a page. */
export function isForEndpoint({ path, originalPath, method, headers, isRouted }: HttpRequest): boolean {
  if (path === "/mcp" || path === "/mcp/") return true;
  const isPage = (method === "GET" || method === "HEAD") && !("mcp-session-id" in headers);
  return (isRouted || (path === "/" && originalPath !== path)) && !isPage;
}

/** `--public-url`. With no path, the endpoint is at /mcp. */
export function publicEndpoint(given: string): URL {
  const url = URL.canParse(given) ? new URL(given) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.search || url.hash)
    throw new UsageError(
      `--public-url takes the address that clients use, such as https://mcp.example.com/mcp, not "${given}".`,
    );
  if (url.pathname === "/") url.pathname = "/mcp";
  return url;
}
