// The schema of one argument, however deep.
import { getOwn, isObject, pointerSegments, preview } from "../../contract/json.js";
import { resolveReference } from "../../contract/schema/shape.js";
import type { SchemaObject } from "../../contract/schema/types.js";
import { didYouMean } from "../../contract/suggest.js";
import { refuse } from "./arguments.js";

/** A path names only fields, so these are passed through. */
const UNNAMED = ["allOf", "anyOf", "oneOf", "then", "else", "items", "prefixItems", "additionalProperties"];

export function partAt(root: SchemaObject, path: string): SchemaObject {
  let found = [root];
  for (const name of pointerSegments(path.replace(/^\/?/, "/").replace(/\/$/, ""))) {
    const holders = withUnnamed(found, root);
    const fields = new Set(holders.map(({ properties }) => getOwn(properties, name)).filter(isObject));
    // A number is the place of an item, or of an alternative.
    const numbered = /^\d+$/.test(name) ? holders.flatMap((holder) => numberedIn(holder, Number(name))) : [];
    if (fields.size === 0 && numbered.length === 0) {
      const names = holders.flatMap(({ properties }) => Object.keys(properties ?? {}));
      refuse(`${preview(path)} names no part: there is no field ${preview(name)}.${didYouMean(name, names)}`);
    }
    found = fields.size > 0 ? [...fields] : numbered.slice(0, 1);
  }
  return found.length > 1 ? { anyOf: found } : found[0]!;
}

function numberedIn({ prefixItems, items, anyOf, oneOf, allOf }: SchemaObject, place: number): SchemaObject[] {
  const list = prefixItems ?? anyOf ?? oneOf ?? allOf;
  return [Array.isArray(list) ? (list[place] as unknown) : undefined, items].filter(isObject);
}

function withUnnamed(schemas: readonly SchemaObject[], root: SchemaObject): SchemaObject[] {
  const all = new Set(schemas);
  for (const schema of all) {
    const patterned = Object.values(schema.patternProperties ?? {}) as unknown[];
    const inner = [resolveReference(schema.$ref, root), ...UNNAMED.map((keyword) => schema[keyword]), patterned];
    for (const each of inner.flat()) if (isObject(each)) all.add(each);
  }
  return [...all];
}
