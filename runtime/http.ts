// What handlers import, as `toolwright/http`: the requests of an `http:` tool, for work that takes several.
import { describeRequest } from "./backends/http/request.js";
import { send } from "./backends/http/send.js";
import { ToolError } from "./contract/errors.js";

export interface RequestOptions extends Pick<RequestInit, "method" | "headers" | "body"> {
  /** Usually `ctx.signal`. */
  signal: AbortSignal;
  /** A larger reply fails. The default is 1 MiB, and 8 MiB of an image or a sound. */
  maxBytes?: number | undefined;
  /** Whether sending it twice does no harm. */
  mayRetry?: boolean | undefined;
}

export interface HttpReply {
  status: number;
  /** By names in lower case. */
  headers: Readonly<Record<string, string | string[] | undefined>>;
  bytes: Buffer;
}

/** Gives the reply, whatever its status. It goes through the usual proxies, and follows no redirect to another origin. */
export async function request(address: string | URL, options: RequestOptions): Promise<HttpReply> {
  const { signal, body } = options;
  const url = new URL(address);
  // This encodes any kind of body, and gives its type.
  const encoded = new Response(body, { headers: options.headers });
  const outgoing = {
    url,
    method: options.method?.toUpperCase() ?? (encoded.body ? "POST" : "GET"),
    headers: { "user-agent": "toolwright", ...Object.fromEntries(encoded.headers) },
    body: encoded.body ? Buffer.from(await encoded.arrayBuffer()) : undefined,
  };
  // Nothing here knows which of a handler's values are secret.
  const reply = await send({ signal, hasCredentials: () => true }, options, outgoing);
  if (!reply.body.isCut) return { status: reply.status, headers: reply.headers, bytes: reply.body.bytes };
  const message = `The reply to ${describeRequest(outgoing)} is larger than ${reply.body.maxBytes} bytes.`;
  throw new ToolError(message, { code: "too-large" });
}
