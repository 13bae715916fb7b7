// Walks over the schemas inside a schema.
import {
  isObject,
  type JsonObject,
  mapSubschemas,
  NESTING,
  PATH_KEYWORD,
  type Schema,
  type SchemaObject,
  type Visitor,
} from "toolwright/internal/compiler";

export { mapSubschemas, NESTING, type Nesting } from "toolwright/internal/compiler";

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
