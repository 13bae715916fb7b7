// The ways to read one kept result. A handle ends with the letter of its view.
import type { Content, ToolResult } from "../../contract/content.js";
import { ToolError } from "../../contract/errors.js";
import { isObject, pointerSegments, preview } from "../../contract/json.js";
import { writeJson } from "../../contract/numerals.js";
import { unpackResult } from "../../contract/kept-result.js";
import { parseKeepingDigits } from "../../contract/numbers.js";

export const VIEWS = { text: "t", data: "d", packed: "p" } as const;

const NAMES_SHOWN = 20;

/** What a model reads of a block. Pictures, sounds and blobs reach it in other ways, or not at all. */
export function textOf(block: Content): string | undefined {
  if (block.type === "text") return block.text;
  if (block.type === "resource") return "text" in block.resource ? block.resource.text : undefined;
  return block.type === "resource_link" ? JSON.stringify(block) : undefined;
}

export function wholeText(content: readonly Content[]): string {
  return content.flatMap((block) => textOf(block) ?? []).join("\n");
}

/** The list or object that a text holds, with the digits of a number that a double would change as a string. */
export function jsonIn(text: string | undefined): object | undefined {
  try {
    return /^\s*[[{]/.test(text ?? "") ? (parseKeepingDigits(text!) as object) : undefined;
  } catch {
    return undefined;
  }
}

export function viewOf(packed: string, view: string, pointer: string): string {
  if (view === VIEWS.packed) return packed;
  const result = unpackResult(packed);
  if (pointer === "") return view === VIEWS.data ? writeJson(result.structuredContent) : wholeText(result.content);
  const part = partAt(rootOf(result, view), pointer);
  return typeof part === "string" ? part : writeJson(part);
}

function rootOf({ content, structuredContent: data }: ToolResult, view: string): object {
  const root = view === VIEWS.data ? data : (jsonIn(content[0] && textOf(content[0])) ?? data);
  return root ?? refuse('This result is text, not JSON. Leave "pointer" out, and page with "offset".');
}

function partAt(root: unknown, pointer: string): unknown {
  if (!pointer.startsWith("/"))
    refuse(`"pointer" must start with a slash, as in /items/0, and is ${preview(pointer)}.`);
  let part = root;
  for (const [depth, segment] of pointerSegments(pointer).entries()) {
    const isThere = Array.isArray(part)
      ? /^(0|[1-9]\d*)$/.test(segment) && Number(segment) < part.length
      : isObject(part) && Object.hasOwn(part, segment);
    if (!isThere) {
      const holder = depth === 0 ? "The result" : preview(pointer.split("/", depth + 1).join("/"));
      throw new ToolError(`${holder} has no ${preview(segment)}. ${describe(part)}`, { code: "not-found" });
    }
    part = (part as Record<string, unknown>)[segment];
  }
  return part;
}

function describe(part: unknown): string {
  if (Array.isArray(part)) return `It is a list of ${part.length}, counted from 0.`;
  if (!isObject(part)) return `It is ${preview(part)}.`;
  const names = Object.keys(part);
  const shown = names.slice(0, NAMES_SHOWN).map((name) => preview(name, 40));
  return `Its members are: ${shown.join(", ")}${names.length > NAMES_SHOWN ? ", …" : "."}`;
}

export function refuse(message: string): never {
  throw new ToolError(message, { code: "invalid-arguments" });
}
