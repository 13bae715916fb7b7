// Redirects and retries.
import { sleep } from "../../contract/timers.js";
import { errorCode, errorMessage, isToolError, ToolError } from "../../contract/errors.js";
import type { Secrets } from "../../core/secrets.js";
import { exchange, type HttpReply } from "./exchange.js";
import { describeRequest, type HttpRequest } from "./request.js";

const MAX_REDIRECTS = 5;
const MAX_RETRIES = 3;
const FIRST_WAIT_MS = 200;
/** For a tool with no deadline. */
const LONGEST_WAIT_MS = 300_000;
const REDIRECTS = new Set([301, 302, 303, 307, 308]);
const TRANSIENT_STATUSES = new Set([408, 429, 500, 502, 503, 504]);
const TRANSIENT_ERRORS = /^(ECONNRESET|ECONNREFUSED|EPIPE|ETIMEDOUT|EAI_AGAIN|ENETUNREACH|EHOSTUNREACH)$/;
/** The headers that may go to another origin. */
const PUBLIC_HEADERS = new Set(["user-agent", "accept", "accept-language", "content-type"]);

export interface Sender {
  signal: AbortSignal;
  deadline?: { remainingMs: number } | undefined;
  hasCredentials(request: HttpRequest): boolean;
}

interface Rules {
  maxBytes?: number | undefined;
  mayRetry?: boolean | undefined;
  crossOriginRedirects?: boolean | undefined;
}

/** The last reply, whatever its status. */
export async function send(sender: Sender, plan: Rules, request: HttpRequest): Promise<HttpReply> {
  const { signal } = sender;
  for (let retries = 0; ; retries++) {
    const outcome = await follow(sender, request, plan).catch((error: Error) => error);
    signal.throwIfAborted();
    if (isToolError(outcome)) throw outcome;
    const hasFailed = outcome instanceof Error;
    const isTransient = hasFailed
      ? TRANSIENT_ERRORS.test(errorCode(outcome) ?? "")
      : TRANSIENT_STATUSES.has(outcome.status);
    const backOff = FIRST_WAIT_MS * 2 ** retries * (0.75 + Math.random() / 2);
    const wait = Math.max(backOff, hasFailed ? 0 : (retryAfterSeconds(outcome) ?? 0) * 1000);
    // A wait that ends past the deadline would only trade this failure for a timeout.
    const hasTime = wait < (sender.deadline?.remainingMs ?? LONGEST_WAIT_MS);
    if (plan.mayRetry && isTransient && retries < MAX_RETRIES && hasTime) await sleep(wait, signal);
    else if (hasFailed) throw unreachable(request, outcome, plan.mayRetry);
    else return outcome;
  }
}

export function retryAfterSeconds({ headers }: HttpReply): number | undefined {
  const text = headers["retry-after"] ?? "";
  const seconds = /^\d+$/.test(text) ? Number(text) : Math.ceil((Date.parse(text) - Date.now()) / 1000);
  return Number.isNaN(seconds) ? undefined : Math.max(0, seconds);
}

function unreachable(request: HttpRequest, error: Error, isRepeatable = false): ToolError {
  const code = errorCode(error);
  const mayHaveArrived =
    !isRepeatable && ("wasRedirected" in error || /^(ECONNRESET|EPIPE|ETIMEDOUT)$/.test(code ?? ""));
  const cause = errorMessage(error).trim() || code;
  const message = `${describeRequest(request)} failed: ${cause}.${mayHaveArrived ? " It may have taken effect." : ""}`;
  return new ToolError(message, { code: "unreachable" });
}

async function follow(sender: Sender, first: HttpRequest, rules: Rules): Promise<HttpReply> {
  let request = first;
  for (let count = 0; ; count++) {
    const reply = await exchange(request, sender.signal, rules.maxBytes).catch((error: Error) => {
      throw count > 0 ? Object.assign(error, { wasRedirected: true }) : error;
    });
    const { location } = reply.headers;
    if (!REDIRECTS.has(reply.status) || location === undefined) return reply;
    const refuse = (problem: string): never => {
      const message = `${describeRequest(first)} was redirected to ${location}, ${problem}`;
      throw new ToolError(message, { code: "redirected", data: { status: reply.status } });
    };
    const url = URL.canParse(location, request.url.href) ? new URL(location, request.url) : undefined;
    if (!url || !/^https?:$/.test(url.protocol)) return refuse("which is no http(s) URL.");
    if (count === MAX_REDIRECTS) refuse(`after ${MAX_REDIRECTS} other redirects.`);
    const isSameOrigin = url.origin === request.url.origin;
    const becomesGet =
      reply.status === 303 ? request.method !== "HEAD" : reply.status < 303 && request.method === "POST";
    const isKept = (name: string): boolean =>
      (isSameOrigin || PUBLIC_HEADERS.has(name)) && !(becomesGet && name === "content-type");
    const headers = Object.fromEntries(Object.entries(request.headers).filter(([name]) => isKept(name)));
    request = becomesGet ? { method: "GET", url, headers } : { ...request, url, headers };
    if (isSameOrigin || !sender.hasCredentials(first)) continue;
    // The API may have copied a key from the query into the new address.
    const isDownload = /^(GET|HEAD)$/.test(request.method) && !request.body && !sender.hasCredentials(request);
    if (!(rules.crossOriginRedirects && isDownload))
      refuse("which is another origin. A request with credentials does not follow there.");
  }
}

export function hasCredentials(secrets: Secrets, { url, headers, body }: HttpRequest): boolean {
  const sent = [url.href, ...Object.values(headers), body?.toString() ?? ""].join("\n");
  return "authorization" in headers || "cookie" in headers || url.username !== "" || secrets.mask(sent) !== sent;
}
