// 2026-07-28 mirrors parts of a request in HTTP headers. Proxies route by them, so they must agree with the body.
import type { Engine } from "../core/engine.js";
import { RpcCode, RpcError } from "../contract/errors.js";
import { getOwn, isObject, type JsonObject, preview } from "../contract/json.js";
import { invalidParams } from "./messages.js";
import { META, STATELESS_REVISION, unsupportedRevision } from "./revisions.js";
import { TASK_METHODS } from "./task-methods.js";

type Headers = Readonly<Record<string, string | string[] | undefined>>;

const NAME_PARAMETER = new Map([
  ["tools/call", "name"],
  ["prompts/get", "name"],
  ["resources/read", "uri"],
  ...Array.from(TASK_METHODS, (method) => [method, "taskId"] as const),
]);

/** Throws the error that the specification names for the first disagreement. */
export function checkHeaders(headers: Headers, request: JsonObject, { catalog, options }: Engine): void {
  const params = isObject(request.params) ? request.params : {};
  const version = getOwn(params._meta, META.version);
  if (typeof version !== "string") {
    const named = String(headers["mcp-protocol-version"] ?? STATELESS_REVISION);
    if (named !== STATELESS_REVISION) throw unsupportedRevision(named);
    throw invalidParams(`A request under ${named} must carry _meta["${META.version}"].`);
  }
  expect("MCP-Protocol-Version", headers["mcp-protocol-version"], version);
  if (version !== STATELESS_REVISION) throw unsupportedRevision(version);
  expect("Mcp-Method", headers["mcp-method"], request.method);

  const nameParameter = NAME_PARAMETER.get(request.method as string);
  const name = nameParameter && params[nameParameter];
  if (typeof name !== "string") return;
  expect("Mcp-Name", decode("Mcp-Name", headers["mcp-name"]), name);
  // The schemas for Gemini have no keyword that asks a client for headers.
  if (request.method !== "tools/call" || options.compat === "gemini") return;
  const mirrored = catalog.findTool(name)?.headers ?? [];
  // Without this one, a call only risks reaching the wrong replica.
  const session =
    options.redis && headers["mcp-param-session"] !== undefined ? [{ name: "Session", path: ["session"] }] : [];
  for (const { name: suffix, path } of [...mirrored, ...session]) {
    const header = `Mcp-Param-${suffix}`;
    expect(header, decode(header, headers[header.toLowerCase()]), path.reduce(getOwn, params.arguments) ?? undefined);
  }
}

function expect(header: string, sent: unknown, inBody: unknown): void {
  if (sent === inBody || (typeof inBody === "boolean" && sent === String(inBody))) return;
  if (typeof inBody === "number" && typeof sent === "string" && /^-?\d+(\.\d+)?$/.test(sent) && Number(sent) === inBody)
    return;
  const inHeader = sent === undefined ? "is missing" : `is ${preview(sent)}`;
  throw mismatch(
    `The header ${header} ${inHeader}, but the body has ${inBody === undefined ? "no value" : preview(inBody)}.`,
  );
}

function decode(header: string, sent: string | string[] | undefined): string | undefined {
  if (sent === undefined) return undefined;
  if (typeof sent !== "string" || /[^\t -~]/.test(sent))
    throw mismatch(`The header ${header} holds a forbidden character.`);
  const encoded = sent.startsWith("=?base64?") && sent.endsWith("?=") ? sent.slice("=?base64?".length, -2) : undefined;
  if (encoded === undefined) return sent;
  const text = Buffer.from(encoded, "base64").toString();
  // Node skips what is not base64, so only encoding again shows that all was well formed.
  if (Buffer.from(text).toString("base64") !== encoded)
    throw mismatch(`The header ${header} is not valid base64 of UTF-8.`);
  return text;
}

function mismatch(message: string): RpcError {
  return new RpcError(RpcCode.headerMismatch, message);
}
