// What goes wrong with one HTTP request must fail that request, and no other on the same connection.
import { isObject } from "../../contract/json.js";
import { fetchThroughProxy } from "../../system/proxy.js";

/** The server answered a request with an HTTP status in place of a result. */
export class HttpRefusal extends Error {
  constructor(
    readonly status: number,
    /** The server no longer knows the session, and so has not run the request. */
    readonly isSessionGone: boolean,
    message: string,
  ) {
    super(message);
  }
}

export interface ReplyWatcher {
  /** The bearer token for the next request, if there is one. */
  token(): string | undefined;
  /** Until then the SDK reads each status itself, to find the server's revision. */
  isConnected(): boolean;
  /** The stream of this request's reply broke, which would leave it waiting. */
  broken(id: unknown): void;
}

/** The SDK would send headers along to wherever it is redirected. */
export function watchedFetch(watcher: ReplyWatcher): (url: string | URL, init?: RequestInit) => Promise<Response> {
  return async (url, init) => {
    const headers = new Headers(init?.headers);
    const token = watcher.token();
    if (token !== undefined) headers.set("authorization", `Bearer ${token}`);
    let response = await fetchThroughProxy(url, { ...init, headers });
    const next = [307, 308].includes(response.status)
      ? new URL(response.headers.get("location") ?? "", url)
      : undefined;
    if (next?.origin === new URL(url).origin) response = await fetchThroughProxy(next, { ...init, headers });
    if (init?.method !== "POST") return response;
    if (response.status >= 400 && watcher.isConnected()) return asRpcError(response, headers.has("mcp-session-id"));
    if (!response.body || !response.headers.get("content-type")?.startsWith("text/event-stream")) return response;
    const relay = new TransformStream();
    response.body.pipeTo(relay.writable).catch((error: unknown) => {
      if (error instanceof TypeError && !init.signal?.aborted) watcher.broken(parse(init.body as string).id);
    });
    return new Response(relay.readable, response);
  };
}

/** Under 2026-07-28 an error of the protocol comes with 400 or 404. Anything else is thrown. */
async function asRpcError(response: Response, hasSession: boolean): Promise<Response> {
  const { status, headers } = response;
  const text = await response.text().catch(() => "");
  const { error, id } = parse(text);
  const said = isObject(error) && typeof error.message === "string" ? error.message : text.trim();
  // The protocol asks for 404. Servers copied from the SDK's examples say 400, and name the session.
  const isSessionGone = hasSession && (status === 404 || (status === 400 && !id && /session/i.test(said)));
  if (!hasSession && [400, 404].includes(status) && isObject(error) && (id ?? undefined) !== undefined)
    return new Response(text, { headers: { "content-type": "application/json" } });
  const pause = headers.has("retry-after") ? ` (Retry-After: ${headers.get("retry-after")})` : "";
  throw new HttpRefusal(status, isSessionGone, `HTTP ${status}${pause}${said && `: ${said}`}`);
}

function parse(text: string): Record<string, unknown> {
  try {
    const message: unknown = JSON.parse(text);
    return isObject(message) ? message : {};
  } catch {
    return {};
  }
}
