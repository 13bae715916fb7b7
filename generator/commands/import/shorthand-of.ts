// JSON Schema as the type shorthand, where that means exactly the same.
import { isObject, type JsonObject } from "toolwright/internal/compiler";
import { keysOf } from "../../spec/structure.js";

const KEPT = new Set(keysOf("assertions").filter((keyword) => keyword !== "$ref" && keyword !== "required"));

class NotExact extends Error {}

/** The map of fields for `input` or `output`. Such a map allows no other fields, so the schema must not either. */
export function fieldMapOf({ $schema: _dialect, ...schema }: JsonObject): JsonObject | undefined {
  try {
    const { fields, ...rest } = mappingOf(schema);
    return Object.keys(rest).length === 0 ? (fields as JsonObject | undefined) : undefined;
  } catch (error) {
    if (error instanceof NotExact) return undefined;
    throw error;
  }
}

function typeOf(schema: unknown): unknown {
  if (typeof schema === "boolean") return schema ? "any" : false;
  const mapping = mappingOf(schema as JsonObject);
  const keys = Object.keys(mapping);
  return keys.length === 0 ? "any" : keys.join() === "type" ? mapping.type : mapping;
}

function mappingOf({ type, properties, required = [], additionalProperties, items, ...rest }: JsonObject): JsonObject {
  const mapping: JsonObject = type === undefined ? {} : { type: ([type].flat() as string[]).join(" | ") };
  for (const [keyword, value] of Object.entries(rest)) {
    if (keyword === "anyOf" || keyword === "oneOf") mapping[keyword] = (value as unknown[]).map(typeOf);
    else if (keyword === "propertyNames") mapping[keyword] = typeOf(value);
    else if (KEPT.has(keyword)) mapping[keyword] = value;
    else throw new NotExact();
  }
  if (items !== undefined) {
    if (type !== "array" || Array.isArray(items)) throw new NotExact();
    const item = typeOf(items);
    if (typeof item === "string") mapping.type = item.includes("|") ? `(${item})[]` : `${item}[]`;
    else mapping.items = item;
  }
  const others = typeof additionalProperties === "object" ? typeOf(additionalProperties) : additionalProperties;
  if (!isObject(properties)) {
    if ((required as unknown[]).length > 0) throw new NotExact();
    return others === undefined ? mapping : { ...mapping, additionalProperties: others };
  }
  if (type !== "object" || "anyOf" in rest || "oneOf" in rest) throw new NotExact();
  delete mapping.type;
  return {
    ...mapping,
    fields: fieldsOf(properties, required as string[]),
    ...(others !== false && { additionalProperties: others ?? true }),
  };
}

function fieldsOf(properties: JsonObject, required: readonly string[]): JsonObject {
  if (required.some((name) => !Object.hasOwn(properties, name))) throw new NotExact();
  const fields = Object.entries(properties).map(([name, schema]) => {
    const hasDefault = isObject(schema) && "default" in schema;
    if (name.endsWith("?") || (hasDefault && required.includes(name))) throw new NotExact();
    return [hasDefault || required.includes(name) ? name : `${name}?`, typeOf(schema)];
  });
  return Object.fromEntries(fields);
}
