// Codex shows a model types and descriptions, and little else. So all else that a schema says becomes a description.
import { jsonBytes } from "../../contract/bytes.js";
import type { JsonObject } from "../../contract/json.js";
import { described } from "./described.js";

/** Past 5,000 bytes, Codex takes every description out of a schema. It also adds a few keywords before it measures. */
export const CODEX_SCHEMA_BYTES = 4800;

const STRIPPED =
  /^(default|(exclusiveM|m)(in|ax)imum|(min|max)(Length|Items|Properties)|multipleOf|uniqueItems|pattern|format)$/;

/** A simplified schema, as far as this file walks it. */
type Simple = JsonObject & {
  type?: string | string[];
  description?: string;
  properties?: Record<string, Simple>;
  items?: Simple;
  anyOf?: Simple[];
  additionalProperties?: Simple | false;
};

/** `notes` are what the schema cannot take to the model, for the end of the tool's description. */
export function forCodex(simplified: JsonObject): { schema: JsonObject; notes: string[] } {
  const { description, ...schema } = spelledOut(simplified);
  const notes = description === undefined ? [] : [description];
  if (jsonBytes(schema) <= CODEX_SCHEMA_BYTES) return { schema, notes };
  const lines: string[] = [];
  const bare = withoutDescriptions(schema, "", lines);
  return { schema: bare, notes: [...notes, ...(lines.length > 0 ? [`Arguments:\n${lines.join("\n")}`] : [])] };
}

function spelledOut(node: Simple): Simple {
  const entries = Object.entries(node);
  const limits = entries
    .filter(([keyword]) => STRIPPED.test(keyword))
    .toSorted(([a], [b]) => Number(b === "default") - Number(a === "default"))
    .map(
      ([keyword, value]) => `${keyword} ${/^(pattern|format)$/.test(keyword) ? String(value) : JSON.stringify(value)}`,
    );
  // A TypeScript declaration has a comment only on a field, so what is said of its parts moves up to it.
  const ofParts: string[] = [];
  const schema = mapParts(Object.fromEntries(entries.filter(([keyword]) => !STRIPPED.test(keyword))), (part, step) => {
    const { description, ...rest } = spelledOut(part);
    if (step.startsWith(".") && step !== ".*") return described(rest, [description]);
    if (description !== undefined)
      ofParts.push(`${step === "" ? `As ${[part.type ?? "any"].flat().join(" or ")}` : "Each"}: ${description}`);
    return rest;
  });
  return described(schema, [node.description, limits.length > 0 && `(${limits.join(", ")})`, ...ofParts]);
}

function withoutDescriptions({ description, ...node }: Simple, path: string, lines: string[]): Simple {
  if (description !== undefined) lines.push(`- ${path.slice(1)}: ${description}`);
  return mapParts(node, (part, step) => withoutDescriptions(part, path + step, lines));
}

/** `step` is what a part adds to a path such as `.boxes[].size`. */
function mapParts(node: Simple, change: (part: Simple, step: string) => Simple): Simple {
  const { properties, items, anyOf, additionalProperties } = node;
  return {
    ...node,
    ...(properties && {
      properties: Object.fromEntries(
        Object.entries(properties).map(([name, part]) => [name, change(part, `.${name}`)]),
      ),
    }),
    ...(items && { items: change(items, "[]") }),
    ...(anyOf && { anyOf: anyOf.map((part) => change(part, "")) }),
    ...(additionalProperties && { additionalProperties: change(additionalProperties, ".*") }),
  };
}
