import type { ResourceEntry } from "../../contract/definition.js";
import type { Catalog } from "../catalog.js";
import { RpcCode, RpcError } from "../../contract/errors.js";
import { preview } from "../../contract/json.js";
import { authorise } from "../scopes.js";
import type { Caller } from "../caller.js";
import {
  asResult,
  checkContent,
  type ResourceContents,
  type Result,
  resourceContents,
} from "../../contract/content.js";
import type { LookUp } from "./lookup.js";
import { matchUriTemplate, parseUriTemplate, type TemplateValues } from "../../contract/uri-template.js";

/** Text, bytes, data to send as JSON, a `result` of `embed` blocks, or undefined if there is no such resource. */
export type ResourceBody = string | Uint8Array | Result | object | number | boolean | null | undefined;

interface Match {
  entry: ResourceEntry;
  values: TemplateValues;
}

export function findResource(catalog: Catalog, uri: string): Match {
  const match = matchResource(catalog, uri);
  if (!match) throw notFound(uri, []);
  return match;
}

/** The resources whose scopes a URI needs. A handler sees its variables decoded, so another spelling counts too. */
export function guardsOf(catalog: Catalog, uri: string): ResourceEntry[] {
  if (catalog.scopes.length === 0) return [];
  const decoded = uri.replace(/(%[\da-f]{2})+/gi, (run) => Buffer.from(run.replaceAll("%", ""), "hex").toString());
  const plain = decoded.replace(/(?<=^[^/]*\/\/[^/]*)\/.*/s, normalisePath);
  return [...new Set([uri, decoded, plain])].flatMap((each) => matchResource(catalog, each)?.entry ?? []);
}

/** Resolves `.`, `..` and doubled slashes, as a file system would. */
function normalisePath(path: string): string {
  const kept: string[] = [];
  for (const segment of path.split("/")) {
    if (segment === "..") kept.pop();
    else if (segment !== "" && segment !== ".") kept.push(segment);
  }
  return ["", ...kept, ...(path.endsWith("/") || kept.length === 0 ? [""] : [])].join("/");
}

/** A fixed URI outranks a template, and a template with more fixed text outranks one with less. */
function matchResource(catalog: Catalog, uri: string): Match | undefined {
  const fixedLength = (entry: ResourceEntry): number =>
    entry.uri.includes("{") ? entry.uri.replace(/\{.*?\}/g, "").length : Number.MAX_SAFE_INTEGER;
  for (const entry of catalog.resources.toSorted((a, b) => fixedLength(b) - fixedLength(a))) {
    const values = matchUriTemplate(parseUriTemplate(entry.uri), uri);
    if (values) return { entry, values };
  }
  return undefined;
}

export function readResource(
  lookUp: LookUp,
  catalog: Catalog,
  uri: string,
  caller: Caller,
): Promise<{ contents: ResourceContents[] }> {
  const { entry, values } = findResource(catalog, uri);

  return lookUp("resource", entry, values, caller, async (call, loaded) => {
    for (const guard of guardsOf(catalog, uri)) authorise(caller.principal, guard);
    call.uri = uri;
    const body = await loaded.run(call);
    if (body === undefined) throw notFound(uri, call.heldMessages ?? []);
    const { mimeType, meta } = loaded.module;
    return { contents: toContents(uri, body, mimeType).map((part) => (meta ? { ...part, _meta: meta } : part)) };
  });
}

function toContents(uri: string, returned: unknown, mimeType: string | undefined): ResourceContents[] {
  if (typeof returned === "string" || returned instanceof Uint8Array)
    return [resourceContents(uri, returned, mimeType)];
  const body = asResult(returned);
  if (!body) return [resourceContents(uri, JSON.stringify(returned), mimeType ?? "application/json")];
  if (body.isError) throw new TypeError("A resource's handler fails by throwing a ToolError, not with isError.");
  if (!body.content) return toContents(uri, body.data ?? null, mimeType);
  return body.content.map(checkContent).map((block) => {
    if (block.type === "resource") return block.resource;
    if (block.type === "text") return resourceContents(uri, block.text, mimeType);
    if (block.type === "resource_link") throw new TypeError("A resource cannot hold a link block.");
    return { uri, mimeType: block.mimeType, blob: block.data };
  });
}

function notFound(uri: string, messages: readonly string[]): RpcError {
  return new RpcError(RpcCode.resourceNotFound, [`No resource is at ${preview(uri, 300)}.`, ...messages].join("\n"), {
    uri,
  });
}
