import type { Content } from "../contract/content.js";
import { RpcCode, RpcError } from "../contract/errors.js";
import { isObject, type JsonObject, preview } from "../contract/json.js";

/** The revision in which each request stands alone. */
export const STATELESS_REVISION = "2026-07-28";
/** The revisions that begin with `initialize`, newest first. */
export const HANDSHAKE_REVISIONS = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];
/** What a client that names no revision is taken to speak. It is also the only one with batches. */
export const UNNAMED_REVISION = "2025-03-26";
export const SUPPORTED_REVISIONS = [STATELESS_REVISION, ...HANDSHAKE_REVISIONS];

export const META = {
  version: "io.modelcontextprotocol/protocolVersion",
  capabilities: "io.modelcontextprotocol/clientCapabilities",
  logLevel: "io.modelcontextprotocol/logLevel",
  serverInfo: "io.modelcontextprotocol/serverInfo",
  subscription: "io.modelcontextprotocol/subscriptionId",
} as const;

export function metaOf(message: unknown): JsonObject | undefined {
  const meta = isObject(message) && isObject(message.params) ? message.params._meta : undefined;
  return isObject(meta) ? meta : undefined;
}

/** True also for a request that tries to and gets it wrong, which is then refused by that revision's rules. */
export function namesStatelessRevision(meta: JsonObject | undefined): boolean {
  const version = meta?.[META.version];
  return version === undefined
    ? meta?.[META.capabilities] !== undefined
    : !HANDSHAKE_REVISIONS.includes(version as string);
}

export function unsupportedRevision(requested: string): RpcError {
  const data = { supported: SUPPORTED_REVISIONS, requested };
  return new RpcError(RpcCode.unsupportedVersion, `Unsupported protocol version ${preview(requested)}.`, data);
}

/** A client refuses a whole result that holds a kind of block from a later revision. Revisions sort as text. */
export function contentFor(revision: string, block: Content): Content {
  if (block.type === "resource_link" && revision < "2025-06-18") {
    return { type: "text", text: [`${block.name}: ${block.uri}`, block.description].filter(Boolean).join("\n") };
  }
  if (block.type === "audio" && revision < "2025-03-26") {
    return { type: "resource", resource: { uri: "audio:result", mimeType: block.mimeType, blob: block.data } };
  }
  return block;
}
