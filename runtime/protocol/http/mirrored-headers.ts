// 2026-07-28 mirrors parts of a request in HTTP headers. Proxies route by them, so they must agree with the body.
import type { MirroredArgument } from "../../contract/definition.js";
import { RpcCode, RpcError } from "../../contract/errors.js";
import { getOwn, isObject, type JsonObject, preview } from "../../contract/json.js";
import { invalidParams } from "../messages.js";
import { META, STATELESS_REVISION, unsupportedRevision } from "../revisions.js";
import type { Catalog } from "../../core/catalog.js";
import type { Plugin } from "./plugin.js";
import type { HttpHeaders } from "./types.js";

const NAME_PARAMETER = new Map([
  ["tools/call", "name"],
  ["prompts/get", "name"],
  ["resources/read", "uri"],
]);

/** Throws the error that the specification names for the first disagreement. */
export function checkHeaders(
  headers: HttpHeaders,
  request: JsonObject,
  catalog: Catalog,
  plugins: readonly Plugin[],
): void {
  const params = isObject(request.params) ? request.params : {};
  const version = getOwn(params._meta, META.version);
  if (typeof version !== "string") {
    const named = headers["mcp-protocol-version"] ?? STATELESS_REVISION;
    if (named !== STATELESS_REVISION) throw unsupportedRevision(named);
    throw invalidParams(`A request under ${named} must carry _meta["${META.version}"].`);
  }
  expect("MCP-Protocol-Version", headers["mcp-protocol-version"], version);
  if (version !== STATELESS_REVISION) throw unsupportedRevision(version);
  expect("Mcp-Method", headers["mcp-method"], request.method);

  const method = request.method as string;
  const nameParameter =
    NAME_PARAMETER.get(method) ??
    (plugins.map(({ nameParameters }) => getOwn(nameParameters, method)).find(Boolean) as string | undefined);
  const name = nameParameter && params[nameParameter];
  if (typeof name !== "string") return;
  expect("Mcp-Name", decode("Mcp-Name", headers["mcp-name"]), name);
  if (method !== "tools/call") return;
  let expected: readonly MirroredArgument[] = catalog.findTool(name)?.headers ?? [];
  for (const { mirrored } of plugins) expected = mirrored?.(expected, headers) ?? expected;
  for (const { name: suffix, path } of expected) {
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

function decode(header: string, sent: string | undefined): string | undefined {
  if (sent === undefined) return undefined;
  if (/[^\t -~]/.test(sent)) throw mismatch(`The header ${header} holds a forbidden character.`);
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
