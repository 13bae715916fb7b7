import { wellFormed } from "./json.js";
import { writeJson } from "./numerals.js";

const RESULT = Symbol.for("toolwright.Result");
const BLOCK = Symbol.for("toolwright.Block");
export const IS_JSON = Symbol.for("toolwright.isJson");
export const WRITTEN = Symbol.for("toolwright.written");
export const UNEXPECTED = Symbol.for("toolwright.unexpected");

interface Annotated {
  annotations?: { audience?: ("user" | "assistant")[]; priority?: number; lastModified?: string };
  _meta?: Record<string, unknown>;
}

export type ResourceContents = { uri: string; mimeType?: string } & ({ text: string } | { blob: string });

export interface LinkDetails {
  name?: string;
  title?: string;
  description?: string;
  mimeType?: string;
  size?: number;
}

export type Content = Annotated &
  (
    | { type: "text"; text: string }
    | { type: "image" | "audio"; data: string; mimeType: string }
    | ({ type: "resource_link"; uri: string; name: string } & LinkDetails)
    | { type: "resource"; resource: ResourceContents }
  );

/** A result whose parts the handler chose itself. */
export interface Result<Data = unknown> {
  readonly [RESULT]: true;
  readonly content: readonly Content[] | undefined;
  readonly data: Data;
  readonly isError: boolean;
}

/** A tool's result as the protocol has it. */
export interface ToolResult {
  content: Content[];
  structuredContent?: Record<string, unknown>;
  isError?: true;
  /** Its first block is a value as JSON text, which a caller may be able to show better. */
  [IS_JSON]?: true;
  /** It reports an exception that was no `ToolError`. */
  [UNEXPECTED]?: true;
  /** Data as JSON text, so that it is written only once. See `writtenData`. */
  [WRITTEN]?: { data: object; json: string };
  _meta?: Record<string, unknown>;
}

type Parts = string | Content | readonly (Content | string)[];

/**
 * Takes full control of a result. Hosts show the model only one of `content` and `data`, so each must be complete.
 * With no `content`, the data is sent as JSON text too.
 */
export function result(parts: { content?: Parts; data?: unknown; isError: true }): Result<never>;
export function result<Data>(parts: { content?: Parts; data: Data; isError?: boolean }): Result<Data>;
export function result(parts: { content: Parts; isError?: boolean }): Result<undefined>;
export function result(parts: { content?: Parts; data?: unknown; isError?: boolean }): Result {
  const content = parts.content === undefined ? undefined : [parts.content].flat().map(toContent);
  return { [RESULT]: true, content, data: parts.data, isError: parts.isError ?? false };
}

function isResult(value: unknown): value is Result {
  return typeof value === "object" && value !== null && RESULT in value;
}

/** A block from one of the helpers, or a list with one, stands for a result that holds it. */
export function asResult(value: unknown): Result | undefined {
  if (typeof value !== "object" || value === null) return undefined;
  if (isResult(value)) return value;
  const isBlock = (part: unknown): boolean => typeof part === "object" && part !== null && BLOCK in part;
  return isBlock(Array.isArray(value) ? value.find((part) => typeof part !== "string") : value)
    ? result({ content: value as Parts })
    : undefined;
}

function block(content: Content): Content {
  return Object.defineProperty(content, BLOCK, { value: true });
}

export function toContent(part: Content | string): Content {
  return typeof part === "string" ? plainText(part) : part;
}

export function text(value: string): Content {
  return block(plainText(value));
}

/** For the runtime's own blocks, which need no brand. */
export function plainText(value: string): Content {
  return { type: "text", text: value };
}

/** `data` is bytes, or base64 text. */
export function image(data: Uint8Array | string, mimeType: string): Content {
  return block({ type: "image", data: toBase64(data), mimeType });
}

/** `data` is bytes, or base64 text. */
export function audio(data: Uint8Array | string, mimeType: string): Content {
  return block({ type: "audio", data: toBase64(data), mimeType });
}

/** Points at a resource that the client may read later. */
export function link(uri: string, details: LinkDetails = {}): Content {
  return block({ type: "resource_link", uri, ...details, name: details.name ?? uri });
}

/** Carries a resource's text or bytes in the result. */
export function embed(uri: string, body: string | Uint8Array, mimeType?: string): Content {
  return block({ type: "resource", resource: resourceContents(uri, body, mimeType) });
}

export function resourceContents(uri: string, body: string | Uint8Array, mimeType?: string): ResourceContents {
  return typeof body === "string"
    ? { uri, mimeType: mimeType ?? "text/plain", text: body }
    : { uri, mimeType: mimeType ?? "application/octet-stream", blob: toBase64(body) };
}

function toBase64(data: Uint8Array | string): string {
  return typeof data === "string" ? data : Buffer.from(data.buffer, data.byteOffset, data.length).toString("base64");
}

/** Types are not checked when a handler runs, and one malformed block makes a client drop the whole result. */
export function checkContent(given: Content): Content {
  const fields = given as unknown as Record<string, Record<string, unknown> | undefined> | undefined;
  const needed = {
    text: [fields?.text],
    image: [fields?.data, fields?.mimeType],
    audio: [fields?.data, fields?.mimeType],
    resource_link: [fields?.uri, fields?.name],
    resource: [fields?.resource?.uri, fields?.resource?.text ?? fields?.resource?.blob],
  }[given?.type];
  if (needed?.every((field) => typeof field === "string")) return given;
  throw new TypeError("A handler returned a malformed content block. Build it with text, image, audio, link or embed.");
}

/** The structured content as JSON text, if that is at hand. A stage may have replaced the data since. */
export function writtenData({ [WRITTEN]: written, structuredContent }: Partial<ToolResult>): string | undefined {
  return written && written.data === structuredContent ? written.json : undefined;
}

/** The structured content as it is sent. It is written again only if that is not at hand. */
export function dataJson(result: Omit<ToolResult, "content">): string {
  return writtenData(result) ?? wellFormed(writeJson(result.structuredContent ?? null));
}
