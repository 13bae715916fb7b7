import { createHash, timingSafeEqual } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import type { Engine } from "../../core/engine.js";
import { UsageError } from "../../contract/errors.js";
import { isLoopback } from "../listener.js";
import { refuse } from "./respond.js";

/** Who may talk to the server at all. */
export class Guards {
  readonly #origins: ReadonlySet<string>;
  readonly #hosts: ReadonlySet<string>;
  readonly #tokenHash: Buffer | undefined;
  readonly #needsToken: boolean;

  /** `isLocalOnly` is undefined when another program owns the socket, and each request's own address then decides. */
  constructor(
    engine: Engine,
    private readonly isLocalOnly: boolean | undefined,
  ) {
    this.#origins = new Set(engine.options.allowOrigins?.map(normaliseOrigin));
    this.#tokenHash = engine.token === undefined ? undefined : sha256(engine.token);
    this.#hosts = new Set(engine.options.allowHosts?.map(normaliseHost));
    this.#needsToken = engine.token !== undefined || engine.options.auth !== undefined;
  }

  /** False if the request has been answered here. */
  admit(request: IncomingMessage, response: ServerResponse): boolean {
    const { host = "", origin, authorization } = request.headers;
    const isLocal = this.isLocalOnly ?? isLoopback(request.socket.localAddress ?? "");
    // A page can point a name of its own at 127.0.0.1, but cannot change the Host that its browser sends.
    if ((isLocal || this.#hosts.size > 0) && !isLoopback(withoutPort(host)) && !this.#isAllowedHost(host)) {
      return refuse(
        response,
        403,
        "The Host header does not name this machine. The server's --allow-host admits a name.",
      );
    }
    if (origin !== undefined && !this.#admitOrigin(origin, host, request, response)) {
      return refuse(response, 403, "This origin is not allowed. The server's --allow-origin admits one.");
    }
    if (request.method === "OPTIONS") {
      response.writeHead(204, { allow: "GET, POST, DELETE, OPTIONS" }).end();
      return false;
    }
    if (this.#tokenHash && !timingSafeEqual(this.#tokenHash, sha256(bearerOf(request) ?? ""))) {
      response.setHeader("www-authenticate", authorization ? 'Bearer error="invalid_token"' : "Bearer");
      return refuse(response, 401, "This server needs its token, as: Authorization: Bearer TOKEN");
    }
    return true;
  }

  #isAllowedHost(host: string): boolean {
    return this.#hosts.has(withoutPort(host).toLowerCase());
  }

  #admitOrigin(origin: string, host: string, request: IncomingMessage, response: ServerResponse): boolean {
    if (!this.#origins.has(origin)) {
      if (!URL.canParse(origin)) return false;
      const url = new URL(origin);
      // With no token, a page that has pointed its own name at this server would pass as the server's own page.
      return isLoopback(url.hostname) || (url.host === host && (this.#needsToken || this.#isAllowedHost(host)));
    }
    response.setHeader("access-control-allow-origin", origin);
    response.setHeader("access-control-expose-headers", "Mcp-Session-Id, WWW-Authenticate, Retry-After");
    response.setHeader("vary", "Origin");
    if (request.method === "OPTIONS") {
      response.setHeader("access-control-allow-methods", "GET, POST, DELETE");
      response.setHeader("access-control-allow-headers", request.headers["access-control-request-headers"] ?? "");
      response.setHeader("access-control-max-age", "600");
    }
    return true;
  }
}

export function bearerOf({ headers }: IncomingMessage): string | undefined {
  return /^bearer +(.*)$/i.exec(headers.authorization ?? "")?.[1];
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

/** Comparing hashes takes the same time whatever the lengths are. */
function sha256(text: string): Buffer {
  return createHash("sha256").update(text).digest();
}
