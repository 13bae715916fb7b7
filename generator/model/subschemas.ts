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

/** Whether its `type` is one name, which no reference or branch can narrow. */
export function hasOneType(schema: SchemaObject): boolean {
  return (
    typeof schema.type === "string" &&
    !("$ref" in schema || "allOf" in schema || "anyOf" in schema || "oneOf" in schema)
  );
}

type Visitor<T> = (subschema: SchemaObject, keyword: string, name: string) => T;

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

export function eachSubschema(schema: SchemaObject, visit: Visitor<unknown>): void {
  someSubschema(schema, (subschema, keyword, name) => void visit(subschema, keyword, name));
}

function someSubschema(schema: SchemaObject, test: Visitor<boolean | undefined>): boolean {
  for (const keyword in schema) {
    const nesting = NESTING.get(keyword);
    if (!nesting) continue;
    const value = schema[keyword];
    if (nesting === "one" && !Array.isArray(value)) {
      if (isObject(value) && test(value, keyword, "")) return true;
      continue;
    }
    const members = value as JsonObject;
    for (const name in members) if (isObject(members[name]) && test(members[name], keyword, name)) return true;
  }
  return false;
}

/** Whether the schema, or any inside it, passes the test. References are not followed. */
export function someSchema(schema: SchemaObject, test: (node: SchemaObject) => boolean): boolean {
  const passes = (node: SchemaObject): boolean => test(node) || someSubschema(node, passes);
  return passes(schema);
}

const keywordsBySchema = new WeakMap<SchemaObject, ReadonlySet<string>>();

/** Whether the keyword is anywhere in a schema that will change no more. One walk answers for every keyword. */
export function usesKeyword(schema: SchemaObject, keyword: string): boolean {
  if (!keywordsBySchema.has(schema)) {
    const keywords = new Set<string>();
    const visit = (node: SchemaObject): undefined => {
      for (const name in node) keywords.add(name);
      someSubschema(node, visit);
    };
    visit(schema);
    keywordsBySchema.set(schema, keywords);
  }
  return keywordsBySchema.get(schema)!.has(keyword);
}

/** The schema without the keywords that `isDropped` picks, at any depth. */
export function without(schema: SchemaObject, isDropped: (keyword: string, value: unknown) => boolean): SchemaObject {
  const strip = (node: SchemaObject): SchemaObject => {
    for (const keyword in node) {
      if (!isDropped(keyword, node[keyword])) continue;
      return mapSubschemas(Object.fromEntries(Object.entries(node).filter((entry) => !isDropped(...entry))), strip);
    }
    return mapSubschemas(node, strip);
  };
  return strip(schema);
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
