// Where JSON Schema 2020-12 nests schemas.
import { isObject, type JsonObject } from "../json.js";
import type { Schema, SchemaObject } from "./types.js";

export type Nesting = "one" | "list" | "map";

export const NESTING = new Map<string, Nesting>([
  ...[
    "additionalProperties",
    "unevaluatedProperties",
    "propertyNames",
    "items",
    "unevaluatedItems",
    "contains",
    "not",
    "if",
    "then",
    "else",
    "contentSchema",
  ].map((keyword) => [keyword, "one"] as const),
  ...["prefixItems", "allOf", "anyOf", "oneOf"].map((keyword) => [keyword, "list"] as const),
  ...["properties", "patternProperties", "dependentSchemas", "$defs"].map((keyword) => [keyword, "map"] as const),
]);

export type Visitor<T> = (subschema: SchemaObject, keyword: string, name: string) => T;

/** Replaces each schema object directly inside. Whatever holds no change is shared, not copied. */
export function mapSubschemas(schema: SchemaObject, replace: Visitor<Schema>): SchemaObject {
  return mapMembers(schema, (value, keyword) => {
    const nesting = NESTING.get(keyword);
    if (!nesting) return value;
    const one = (member: unknown, name = ""): unknown => (isObject(member) ? replace(member, keyword, name) : member);
    if (!Array.isArray(value)) return nesting === "one" ? one(value) : mapMembers(value as JsonObject, one);
    const members = value.map((member) => one(member));
    return members.every((member, index) => member === value[index]) ? value : members;
  });
}

function mapMembers(object: SchemaObject, replace: (member: unknown, name: string) => unknown): SchemaObject {
  let copy: JsonObject | undefined;
  for (const name in object) {
    const member = replace(object[name], name);
    if (member !== object[name]) (copy ??= { ...object })[name] = member;
  }
  return copy ?? object;
}
