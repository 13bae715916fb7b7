// The parts of a tool's published schemas, and where each was written.
import { isObject, type SchemaObject } from "toolwright/internal/compiler";
import { contractNode, type Direction } from "../model/contracts.js";
import { fieldMapIn } from "../model/field-map.js";
import type { AnyEntry, Tool } from "../model/model.js";
import { eachSubschema } from "../model/subschemas.js";
import type { Located } from "../spec/located.js";

export interface Part {
  schema: SchemaObject;
  direction: Direction;
  parent?: Part;
  /** The keyword of its parent that holds it, and its name or index there. */
  keyword: string;
  name: string;
}

const known = new WeakMap<SchemaObject, Part[]>();

/** The root comes first. Every rule shares one walk. */
export function partsOf({ listing }: Tool, direction: Direction): Part[] {
  const root = listing[`${direction}Schema`] as SchemaObject | undefined;
  return root ? partsIn(root, direction) : [];
}

export function partsIn(root: SchemaObject, direction: Direction): Part[] {
  if (known.has(root)) return known.get(root)!;
  const parts: Part[] = [{ schema: root, direction, keyword: "", name: "" }];
  for (const parent of parts) {
    const add = (schema: SchemaObject, keyword: string, name: string): void =>
      void parts.push({ schema, direction, parent, keyword, name });
    eachSubschema(parent.schema, add);
    const { definitions } = parent.schema;
    if (isObject(definitions))
      eachSubschema({ $defs: definitions }, (schema, _, name) => add(schema, "definitions", name));
  }
  known.set(root, parts);
  return parts;
}

/** Such as `input.boxes[].size`. */
export function labelOf({ parent, keyword, name, direction }: Part): string {
  if (!parent) return direction;
  if (/^(properties|\$defs|definitions)$/.test(keyword)) return `${labelOf(parent)}.${name}`;
  return labelOf(parent) + (keyword === "items" || keyword === "prefixItems" ? "[]" : "");
}

/** A part that comes from a named schema is placed at the field that names it. */
export function placeOfPart(entry: AnyEntry, part: Pick<Part, "parent" | "keyword" | "name" | "direction">): Located {
  const trail = [];
  for (let step = part; step.parent; step = step.parent) trail.unshift(step);
  const root = contractNode(entry.at, part.direction);
  let node = root;
  if (node.value === undefined) return entry.at.key;
  for (const { keyword, name } of trail) {
    const fields = node === root && root.step === part.direction ? fieldMapIn(node) : node.at("fields");
    const inShorthand = keyword === "properties" ? [fields.at(name), fields.at(`${name}?`)] : [];
    const inner = [...inShorthand, name === "" ? node.at(keyword) : node.at(keyword, name)].find(
      ({ value }) => value !== undefined,
    );
    if (!inner) break;
    node = inner;
  }
  return node.key;
}

export function placeOfArgument(entry: AnyEntry, name: string): Located {
  const parent: Part = { schema: {}, direction: "input", keyword: "", name: "" };
  return placeOfPart(entry, { ...parent, parent, keyword: "properties", name });
}
