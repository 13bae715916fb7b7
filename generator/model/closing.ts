import { isObject, type SchemaObject } from "toolwright/internal/compiler";
import { COMBINATORS, CONDITIONS, eachSubschema, mapSubschemas, NESTING, propertiesOf } from "./subschemas.js";

const ADDS_FIELDS = new Set([...COMBINATORS, "then", "else", "dependentSchemas"]);

/**
 * A copy in which each object that lists its fields allows no others. `outerFields` is given for a schema that is
 * only one part of an object's description, which is then closed as a whole.
 */
export function close(schema: SchemaObject, outerFields?: ReadonlySet<string>): SchemaObject {
  if (Object.keys(schema).every((keyword) => !NESTING.has(keyword))) return schema;
  const own = Object.keys(propertiesOf(schema));
  const all = fieldsOf(schema);
  const isWhole = schema.properties !== undefined || (schema.allOf !== undefined && all.size > 0);
  const shared = isWhole || outerFields ? new Set([...(outerFields ?? []), ...own]) : undefined;
  const closed = mapSubschemas(schema, (subschema, keyword, name) => {
    if (CONDITIONS.has(keyword) || (keyword === "properties" && outerFields?.has(name))) return subschema;
    return close(subschema, COMBINATORS.includes(keyword) ? shared : undefined);
  });
  if (!isWhole || outerFields || statesOtherFields(schema)) return closed;
  return { ...closed, [all.size > own.length ? "unevaluatedProperties" : "additionalProperties"]: false };
}

function fieldsOf(schema: SchemaObject, found = new Set<string>()): Set<string> {
  for (const name of Object.keys(propertiesOf(schema))) found.add(name);
  eachSubschema(schema, (subschema, keyword) => ADDS_FIELDS.has(keyword) && fieldsOf(subschema, found));
  return found;
}

function statesOtherFields(schema: SchemaObject): boolean {
  const parts = Array.isArray(schema.allOf) ? schema.allOf.filter(isObject) : [];
  return (
    "additionalProperties" in schema ||
    "unevaluatedProperties" in schema ||
    "$ref" in schema ||
    parts.some(statesOtherFields)
  );
}

/** Output is cut down to its listed fields before any condition is tested, so a conditional one must be listed too. */
export function listConditionalFields(schema: SchemaObject): SchemaObject {
  const listed = mapSubschemas(schema, (subschema, keyword) =>
    CONDITIONS.has(keyword) ? subschema : listConditionalFields(subschema),
  );
  const names = new Set<string>();
  eachSubschema(
    schema,
    (subschema, keyword) => CONDITIONS.has(keyword) && ADDS_FIELDS.has(keyword) && fieldsOf(subschema, names),
  );
  if (names.size === 0 || !schema.properties) return listed;
  return {
    ...listed,
    properties: { ...Object.fromEntries(Array.from(names, (name) => [name, {}])), ...propertiesOf(listed) },
  };
}
