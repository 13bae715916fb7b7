// A mapping under `input` or `output` is a map of fields, unless it can only be `{ type: Box, fields: ... }`.
import { isObject } from "toolwright/internal/compiler";
import type { Located } from "../spec/located.js";
import { validatorOf } from "../spec/spec-validator.js";
import { keysOf } from "../spec/structure.js";
import type { Scope } from "./scope.js";
import { BUILT_IN_TYPES } from "./shorthand.js";

/** The rule is in spec.schema.json, so that editors apply it too. */
export function isExtension({ value }: Located): boolean {
  return isObject(value) && "type" in value && "fields" in value && validatorOf("extension")(value);
}

/** The mapping that lists the fields of an `input` or `output`. */
export function fieldMapIn(contract: Located): Located {
  return isExtension(contract) ? contract.at("fields") : contract;
}

/** `fields: { title: string }` is a type too: any value, whose title is "string". */
export function warnOfAmbiguity({ build, schemas }: Scope, map: Located): void {
  const [base, fields] = [map.at("type").value, map.at("fields")];
  if (typeof base !== "string" || map.isBroken || !isObject(fields.value)) return;
  const isType = ([, { value }]: [string, Located]): boolean =>
    typeof value !== "string" ||
    (value.match(/[\w.-]+/g) ?? []).every((name) => BUILT_IN_TYPES.includes(name) || schemas.has(name));
  const looksLikeExtension =
    schemas.get(base)?.at.at("fields").value !== undefined &&
    map.entries().every(([key]) => keysOf("typeKeywords").includes(key)) &&
    fields.entries().every(isType);
  if (!looksLikeExtension) return;
  build.diagnostics.warn(
    fields.key,
    "bad-type",
    `This is read as two fields, "type" and "fields", since each key under "fields" is also a keyword. To extend ${base}, move this mapping to "schemas" and name it here. To keep the two fields, write "type: { type: ${base} }".`,
  );
}
