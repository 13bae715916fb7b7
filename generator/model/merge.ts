import {
  isObject,
  type JsonObject,
  jsonEqual,
  PATH_KEYWORD,
  type SchemaObject,
  setOwn,
} from "toolwright/internal/compiler";
import { branchesOf, isAnnotation, propertiesOf, requiredOf } from "./subschemas.js";

/** Keywords that read each other, so that one schema's would change the meaning of another's. */
const FAMILIES = [
  ["items", "prefixItems"],
  ["if", "then", "else"],
  ["contains", "minContains", "maxContains"],
];

/** One schema that demands what both do. Many hosts mishandle `allOf`, so it is the last resort. */
export function merge(base: SchemaObject, own: SchemaObject): SchemaObject {
  if (Object.keys(base).length === 0) return own;
  const isSplit = FAMILIES.some((family) => [base, own].every((schema) => family.some((keyword) => keyword in schema)));
  const merged: JsonObject = { ...base, ...own };
  const conflicts = Object.keys(own).filter((keyword) => keyword in base && !jsonEqual(base[keyword], own[keyword]));
  const isMended = (keyword: string): boolean => {
    if (keyword === "required") merged.required = [...new Set([...requiredOf(base), ...requiredOf(own)])];
    else if (keyword === "properties") merged.properties = mergeProperties(base, own);
    else if (keyword === PATH_KEYWORD) merged[PATH_KEYWORD] = "write";
    else return keyword === "default" || isAnnotation(keyword);
    return true;
  };
  if (!isSplit && conflicts.every(isMended)) return merged;
  return {
    ...(base.type === undefined ? {} : { type: base.type }),
    ...own,
    allOf: [base, ...branchesOf(own, "allOf")],
  };
}

function mergeProperties(base: SchemaObject, own: SchemaObject): JsonObject {
  const properties: JsonObject = { ...propertiesOf(base) };
  for (const [name, schema] of Object.entries(propertiesOf(own))) {
    const earlier = Object.hasOwn(properties, name) ? properties[name] : {};
    setOwn(
      properties,
      name,
      isObject(earlier) && isObject(schema) ? merge(earlier, schema) : { allOf: [earlier, schema] },
    );
  }
  return properties;
}
