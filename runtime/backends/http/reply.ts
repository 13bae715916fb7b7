// From a reply to a tool's value.

import { asResult, audio, embed, image, result } from "../../contract/content.js";
import { ToolError } from "../../contract/errors.js";
import { getOwn, isObject, pointerSegments } from "../../contract/json.js";
import type { Secrets } from "../../core/secrets.js";
import { parseExactly } from "../../contract/numbers.js";
import type { HttpReply } from "./exchange.js";
import type { HttpPlan } from "./plan.js";
import { describeRequest } from "./request.js";
import { retryAfterSeconds } from "./send.js";

const SHOWN_OF_FAILURE = 2000;
const TEXTUAL = /^text\/|[/+](json|xml|yaml|javascript|x-ndjson|x-www-form-urlencoded)$/;

/** `advice` is what the spec says of the reply's status. */
export function failureOf(reply: HttpReply, secrets: Secrets, advice = ""): ToolError {
  const data = { status: reply.status, retryAfter: retryAfterSeconds(reply) };
  const message = `${advice}\n${describeRequest(reply.request)} answered ${statusLineOf(reply)}.\n${startOf(reply, secrets)}`;
  return new ToolError(message.trim(), { code: "http-failed", data });
}

export function readReply(plan: HttpPlan, reply: HttpReply, secrets: Secrets): unknown {
  const value = readBody(plan, reply, secrets);
  if (!plan.replyHeaders) return value;
  const headers = Object.fromEntries(
    plan.replyHeaders.flatMap((name) => {
      const text = getOwn(reply.headers, name.toLowerCase()) as string | string[] | undefined;
      return text === undefined ? [] : [[name, [text].flat().join(", ")]];
    }),
  );
  const content = asResult(value)?.content;
  if (!content) return { body: reply.body.bytes.length > 0 || plan.output ? value : null, headers };
  const data = { body: summaryOf(reply), headers };
  return result({ content: [JSON.stringify(data), ...content.filter(({ type }) => type !== "text")], data });
}

function readBody(plan: HttpPlan, reply: HttpReply, secrets: Secrets): unknown {
  const { headers, body, request } = reply;
  const type = mediaTypeOf(reply);
  const statusLine = statusLineOf(reply);
  const what = `The reply to ${describeRequest(request)}`;

  const { bytes } = body;
  const needsData = plan.pick !== undefined || plan.output === "data";
  const isJson = /[/+]json$/.test(type);
  if (needsData || (isJson && !body.isCut && bytes.length > 0)) {
    body.refuseIfCut(what);
    const data = parseIfJson(textOf(reply));
    if (data === undefined && needsData) {
      const problem = bytes.length > 0 ? `is not JSON. It starts:\n${startOf(reply, secrets)}` : "has no body.";
      throw new ToolError(`${what} (${statusLine}) ${problem}`, { code: "bad-reply" });
    }
    if (plan.pick !== undefined) return pick(data, plan.pick, what);
    if (data !== undefined && (plan.output !== "text" || typeof data === "string")) return data;
  }
  if (bytes.length === 0 && !plan.output)
    return statusLine + (headers.location ? `\nLocation: ${headers.location}` : "");

  const isMedia = /^(image|audio)\//.test(type) && !TEXTUAL.test(type);
  if (plan.output || TEXTUAL.test(type) || (!isMedia && looksLikeText(bytes, body.isCut)))
    return body.isCut ? `${secrets.maskPart(textOf(reply))}\n${body.notice}` : textOf(reply);
  body.refuseIfCut(what);
  if (isMedia) return (type.startsWith("image") ? image : audio)(bytes, type);
  const resource = embed(request.url.origin + request.url.pathname, bytes, type || undefined);
  return result({ content: [summaryOf(reply), resource] });
}

function mediaTypeOf({ headers }: HttpReply): string {
  return (headers["content-type"] ?? "").split(";")[0]!.trim().toLowerCase();
}

function summaryOf(reply: HttpReply): string {
  return `${reply.body.bytes.length} bytes of ${mediaTypeOf(reply) || "binary data"}`;
}

function statusLineOf({ status, reason }: HttpReply): string {
  return `${status} ${reason}`.trim();
}

function textOf({ body, headers }: HttpReply): string {
  return body.text(/charset="?([\w-]+)/i.exec(headers["content-type"] ?? "")?.[1]);
}

function startOf(reply: HttpReply, secrets: Secrets): string {
  return secrets.maskPart(textOf(reply).slice(0, SHOWN_OF_FAILURE)).trim();
}

function parseIfJson(text: string): unknown {
  try {
    return parseExactly(text);
  } catch {
    return undefined;
  }
}

function pick(data: unknown, pointer: string, what: string): unknown {
  return pointerSegments(pointer).reduce((holder, name) => {
    const member = getOwn(holder, name);
    if (member !== undefined) return member;
    const present = isObject(holder)
      ? ` Where "${name}" should be, it has: ${Object.keys(holder).slice(0, 30).join(", ")}.`
      : "";
    throw new ToolError(`${what} has nothing at ${pointer}.${present}`, { code: "bad-reply" });
  }, data);
}

/** Many servers call any file application/octet-stream. A cut may have split the last character. */
function looksLikeText(bytes: Buffer, isCut: boolean): boolean {
  try {
    return !new TextDecoder("utf-8", { fatal: true }).decode(bytes, { stream: isCut }).includes("\0");
  } catch {
    return false;
  }
}
