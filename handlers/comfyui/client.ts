import { request } from "toolwright/http";
import { type ReadOnlyContext, ToolError } from "toolwright/runtime";

const ANSWER_MS = 120_000;
/** The queue holds whole graphs, and an output may be a video. */
const MOST_BYTES = 256 * 2 ** 20;

interface Sent {
  /** A form, or data to send as JSON. With a body, the request is a POST. */
  body?: object;
  /** Statuses that are answers and not failures, beside 200. */
  allow?: number[];
}

export class Client {
  /** With no `signal`, its requests outlive the call. */
  constructor(private readonly ctx: { config: { comfyUrl: string } } & Partial<Pick<ReadOnlyContext, "signal">>) {}

  urlOf(route: string): URL {
    const { comfyUrl } = this.ctx.config;
    if (!/^https?:\/\//i.test(comfyUrl) || !URL.canParse(comfyUrl))
      throw new ToolError("--comfy must be a URL that starts with http:// or https://.", { code: "bad-setting" });
    const url = new URL(comfyUrl);
    const { pathname, searchParams } = new URL(route, url);
    url.pathname = url.pathname.replace(/\/$/, "") + pathname;
    for (const [name, value] of searchParams) url.searchParams.set(name, value);
    return url;
  }

  async send(
    route: string,
    { body, allow = [] }: Sent = {},
  ): Promise<{ status: number; bytes: Buffer; mimeType: string }> {
    const url = this.urlOf(route);
    const patience = AbortSignal.timeout(ANSWER_MS);
    const { status, headers, bytes } = await request(url, {
      body: !body || body instanceof FormData ? body : new Blob([JSON.stringify(body)], { type: "application/json" }),
      signal: AbortSignal.any([patience, this.ctx.signal ?? patience]),
      maxBytes: MOST_BYTES,
      mayRetry: !body,
    }).catch((cause: ToolError) => {
      if (!patience.aborted && cause.code !== "unreachable") throw cause;
      const problem = patience.aborted ? `${url.origin} gave no answer in ${ANSWER_MS / 1000} s.` : cause.message;
      throw new ToolError(`${problem} Start ComfyUI, or give its address with --comfy.`, {
        code: "unreachable",
        cause,
      });
    });
    if (status === 200 || allow.includes(status))
      return { status, bytes, mimeType: String(headers["content-type"] ?? "application/octet-stream").split(";")[0]! };
    const message = `ComfyUI answered ${url.pathname} with ${status}. ${bytes.toString("utf8", 0, 500)}`;
    throw new ToolError(message.trim(), { code: "http-failed", data: { status } });
  }

  async json<Body>(route: string, sent?: Sent): Promise<Body> {
    const { bytes } = await this.send(route, sent);
    try {
      return parseJson(bytes) as Body;
    } catch (cause) {
      const message = `The reply to ${route} is not JSON. Is ComfyUI at that address? It starts: ${bytes.toString("utf8", 0, 200)}`;
      throw new ToolError(message, { code: "bad-reply", cause });
    }
  }
}

/** Python writes NaN and Infinity as bare words, and a node that always runs again puts NaN in its job's graph. */
function parseJson(bytes: Buffer): unknown {
  let isInString = false;
  const json = bytes.toString().replace(/\\.|"|NaN|-?Infinity/g, (token) => {
    if (token === '"') isInString = !isInString;
    return isInString || token === '"' ? token : "null";
  });
  return JSON.parse(json);
}
