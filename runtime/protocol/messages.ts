// JSON-RPC's envelope.
import { type ToolResult, writtenData } from "../contract/content.js";
import { errorMessage, RpcCode, RpcError } from "../contract/errors.js";
import { isObject, type JsonObject, wellFormed } from "../contract/json.js";
import { hasNumerals, isNumeral, readJson, writeJson } from "../contract/numerals.js";
import { nestsDeeperThan } from "../contract/json-depth.js";
import type { CoreLimits } from "../core/options.js";

export type RequestId = string | number;

export interface Request {
  id: RequestId;
  method: string;
  params: JsonObject;
}

export interface Reply {
  json: string;
  errorCode?: number;
  neededScopes?: readonly string[];
}

/** The way to the client for all but replies. */
export interface Channel {
  send(json: string): void;
  /** The client reads slower than the server writes. */
  readonly isCongested: boolean;
}

const utf8 = new TextDecoder("utf-8", { fatal: true });

export function parseMessage(data: Uint8Array | string, limits: CoreLimits): unknown {
  let text: string;
  try {
    text = typeof data === "string" ? data : utf8.decode(data);
  } catch {
    throw new RpcError(RpcCode.parse, "The message is not valid UTF-8.");
  }
  if (nestsDeeperThan(text, limits.maxJsonDepth)) {
    throw new RpcError(
      RpcCode.parse,
      `The message is nested more than ${limits.maxJsonDepth} deep (--max-json-depth).`,
    );
  }
  try {
    return withPlainIds(readJson(text));
  } catch (error) {
    const refusal = new RpcError(RpcCode.parse, `The message is not valid JSON: ${errorMessage(error)}`);
    throw Object.assign(refusal, { cause: error });
  }
}

/** An id that is too large is refused, and must not pass for a string. */
function withPlainIds(message: unknown): unknown {
  if (hasNumerals(message))
    for (const each of [message].flat()) if (isObject(each) && isNumeral(each, "id")) each.id = Number(each.id);
  return message;
}

export function tooLarge(limits: CoreLimits): RpcError {
  const message = `The message is larger than ${limits.maxMessageBytes} bytes (--max-message-bytes).`;
  return new RpcError(RpcCode.invalidRequest, message);
}

/** A number past 2^53 could not be echoed as it came. */
export function isRequestId(id: unknown): id is RequestId {
  return typeof id === "string" || Number.isSafeInteger(id);
}

export function idOf(message: unknown): RequestId | undefined {
  return isObject(message) && isRequestId(message.id) ? message.id : undefined;
}

/**
 * The id of a request that cannot be parsed, from the two ends of its text. Without it, the client would wait for ever.
 * Clients write it before their parameters or after them.
 */
export function idAtEnds(start: string, end: string): RequestId | undefined {
  const id = String.raw`"id"\s*:\s*(-?(?:0|[1-9]\d{0,14})|"[^"\\\p{Cc}]*")\s*`;
  const member = String.raw`"\w+"\s*:\s*"[^"\\]*"\s*`;
  const found =
    new RegExp(`^\\s*\\{\\s*(?:${member},\\s*)*${id},`, "u").exec(start) ??
    new RegExp(`,\\s*${id}(?:,\\s*${member})*\\}\\s*$`, "u").exec(end);
  return found && /"(method|params)"\s*:/.test(start) ? (JSON.parse(found[1]!) as RequestId) : undefined;
}

export function idOfUnread(data: Uint8Array | string): RequestId | undefined {
  const textOf = (part: Uint8Array | string): string =>
    typeof part === "string" ? part : new TextDecoder().decode(part);
  return idAtEnds(textOf(data.slice(0, 1024)), textOf(data.slice(-1024)));
}

export function isResponse(message: JsonObject): boolean {
  return !("method" in message) && ("result" in message || "error" in message);
}

/** What is wrong with a message's envelope, if anything. */
export function envelopeFault(message: unknown): string | undefined {
  if (!isObject(message)) return "A message must be a JSON object.";
  if (message.jsonrpc !== "2.0") return 'A message must have "jsonrpc": "2.0".';
  if (isResponse(message)) return undefined;
  if (typeof message.method !== "string") return 'A request must have a "method" that is a string.';
  if (message.id !== undefined && !isRequestId(message.id)) return 'An "id" must be a string or an integer.';
  if (message.params !== undefined && !isObject(message.params)) return '"params" must be an object.';
  return undefined;
}

/** An id that could not be read is null in JSON-RPC, and absent from 2025-11-25 on, whose schemas forbid null. */
export function errorReply(id: RequestId | null | undefined, { code, message, data, neededScopes }: RpcError): Reply {
  // A client knows its reply by the id, so that stays as it came.
  const head = JSON.stringify({ jsonrpc: "2.0", id }).slice(0, -1);
  return {
    json: `${head},"error":${wellFormed(JSON.stringify({ code, message, data }))}}`,
    errorCode: code,
    neededScopes,
  };
}

export function invalidParams(message: string): RpcError {
  return new RpcError(RpcCode.invalidParams, message);
}

export function stringParam(params: JsonObject, name: string): string {
  const value = params[name];
  if (typeof value !== "string") throw invalidParams(`The parameter "${name}" must be a string.`);
  return value;
}

export function objectParam(params: JsonObject, name: string): JsonObject | undefined {
  const value = params[name];
  if (value === undefined || isObject(value)) return value;
  throw invalidParams(`The parameter "${name}" must be an object.`);
}

export function inputResponsesOf(params: JsonObject): JsonObject {
  const responses = objectParam(params, "inputResponses") ?? {};
  if (Object.values(responses).every(isObject)) return responses;
  throw invalidParams('Each member of "inputResponses" must be a result object.');
}

/** A list in the filter of `subscriptions/listen`. */
export function textsInFilter(filter: JsonObject, name: string): string[] {
  const list = filter[name] ?? [];
  if (Array.isArray(list) && list.every((item) => typeof item === "string")) return list;
  throw invalidParams(`"notifications.${name}" must be a list of strings.`);
}

/** A result, or a message with these `params`. A task holds its tool's result under `result`. */
export function serialise(value: JsonObject, params = value): string {
  return wellFormed(writeJson(value, hasNumerals(params) ? params : params.result));
}

/** A result's members as JSON text, without the braces. */
export function membersOf(result: JsonObject): string {
  const data = writtenData(result);
  const [block, other] = data === undefined ? [] : (result as unknown as ToolResult).content;
  // The usual result of a tool, whose data is text already.
  if (block?.type === "text" && block.text === data && !other && Object.keys(result).length === 2)
    return `"content":[{"type":"text","text":${JSON.stringify(data)}}],"structuredContent":${data}`;
  return serialise(result).slice(1, -1);
}
