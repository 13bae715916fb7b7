import type { SchemaObject } from "toolwright/internal/compiler";
import { branchesOf, COMBINATORS, mapSubschemas } from "./subschemas.js";

const OF_THE_SAME_VALUE = [...COMBINATORS, "$ref", "if", "dependentSchemas"];

/**
 * Ajv notes the fields that a branch has checked in a variable, which is no object if the branch failed or took every
 * field. Its code for a `patternProperties` beside that branch then throws. In a part of their own, the keywords for
 * fields mean the same, and get their own variable.
 */
export function separatePatternFields(schema: SchemaObject): SchemaObject {
  const whole = mapSubschemas(schema, separatePatternFields);
  if (!whole.patternProperties || !OF_THE_SAME_VALUE.some((keyword) => keyword in whole)) return whole;
  const { properties, patternProperties, additionalProperties, ...rest } = whole;
  return { ...rest, allOf: [...branchesOf(whole, "allOf"), { properties, patternProperties, additionalProperties }] };
}
