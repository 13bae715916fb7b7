// Where JSON Schema 2020-12 nests schemas, and walks over them.
import { isObject, type JsonObject, PATH_KEYWORD, type Schema, type SchemaObject } from "toolwright/internal/compiler";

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

export const COMBINATORS = ["allOf", "anyOf", "oneOf"];

/** Their schemas test a value, and do not say what it holds. The runtime's walks do not enter them. */
export const CONDITIONS = new Set([
  "not",
  "if",
  "then",
  "else",
  "contains",
  "dependentSchemas",
  "propertyNames",
  "contentSchema",
]);

const ANNOTATIONS = new Set([
  "description",
  "title",
  "examples",
  "deprecated",
  "readOnly",
  "writeOnly",
  "$comment",
  "contentEncoding",
  "contentMediaType",
  "contentSchema",
]);

/** Whether a keyword has no effect on a call. */
export function isAnnotation(keyword: string): boolean {
  return ANNOTATIONS.has(keyword) || (keyword.startsWith("x-") && keyword !== PATH_KEYWORD);
}

type Visit<T> = (subschema: SchemaObject, keyword: string, name: string) => T;

/** A copy in which each schema object directly inside is replaced. */
export function mapSubschemas(schema: SchemaObject, replace: Visit<Schema>): JsonObject {
  const copy: JsonObject = { ...schema };
  for (const keyword of Object.keys(schema)) {
    const nesting = NESTING.get(keyword);
    if (!nesting) continue;
    const value = schema[keyword];
    const one = (member: unknown, name = ""): unknown => (isObject(member) ? replace(member, keyword, name) : member);
    if (Array.isArray(value)) copy[keyword] = value.map((member) => one(member));
    else if (nesting === "one") copy[keyword] = one(value);
    else
      copy[keyword] = Object.fromEntries(
        Object.entries(value as JsonObject).map(([name, member]) => [name, one(member, name)]),
      );
  }
  return copy;
}

export function eachSubschema(schema: SchemaObject, visit: Visit<void>): void {
  for (const keyword of Object.keys(schema)) {
    const nesting = NESTING.get(keyword);
    if (!nesting) continue;
    const value = schema[keyword];
    const members =
      nesting === "one" && !Array.isArray(value) ? [["", value] as const] : Object.entries(value as JsonObject);
    for (const [name, member] of members) if (isObject(member)) visit(member, keyword, name);
  }
}

/** Whether the schema, or any inside it, passes the test. References are not followed. */
export function someSchema(schema: SchemaObject, test: (node: SchemaObject) => boolean): boolean {
  let isFound = test(schema);
  eachSubschema(schema, (subschema) => void (isFound ||= someSchema(subschema, test)));
  return isFound;
}

/** A copy without the keywords that `isDropped` picks, at any depth. */
export function without(schema: SchemaObject, isDropped: (keyword: string, value: unknown) => boolean): SchemaObject {
  const kept = Object.fromEntries(Object.entries(schema).filter(([keyword, value]) => !isDropped(keyword, value)));
  return mapSubschemas(kept, (subschema) => without(subschema, isDropped));
}

export function propertiesOf(schema: SchemaObject): Record<string, Schema> {
  return (schema.properties ?? {}) as Record<string, Schema>;
}

export function requiredOf(schema: SchemaObject): string[] {
  return (schema.required ?? []) as string[];
}

export function branchesOf(schema: SchemaObject, keyword: string): Schema[] {
  return (schema[keyword] ?? []) as Schema[];
}
