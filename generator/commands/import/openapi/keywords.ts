// The keywords of an OpenAPI schema that hold no other schema.
import { compilePattern, type JsonObject, preview, Slot } from "toolwright/internal/compiler";
import { FORMATS } from "../../../model/validation.js";
import { isTrue, listOf, numberOf, textOf } from "./document.js";
import { proseOf, withRemarks } from "./prose.js";

/** These say how a value is stored or shown, and every value passes them. */
const ANNOTATION_FORMATS = new Set(["int32", "int64", "float", "double", "password", "binary", "int-or-string"]);
const COUNTS = { string: "Length", array: "Items", object: "Properties" };

/** The types that a schema states or implies. Empty if any will do. */
export function typesOf(schema: JsonObject): string[] {
  const stated = [schema.type ?? []]
    .flat()
    .map((type) => (type === "file" ? "string" : String(textOf(type) ?? null).toLowerCase()));
  const implied = schema.properties ? ["object"] : schema.items ? ["array"] : [];
  const isEither = schema.format === "int-or-string" || isTrue(schema["x-kubernetes-int-or-string"]);
  const types = isEither ? ["integer", "string", ...stated] : stated.length > 0 ? stated : implied;
  const isNullable = isTrue(schema.nullable) || isTrue(schema["x-nullable"]);
  return [...new Set(isNullable && types.length > 0 ? [...types, "null"] : types)];
}

/** A keyword for another type than the schema's has no effect, and is not written. */
export function limitsOf(schema: JsonObject, types: readonly string[], note: (reason: string) => void): JsonObject {
  const mayBe = (...wanted: string[]): boolean => types.length === 0 || wanted.some((type) => types.includes(type));
  const limits: JsonObject = choicesOf(schema, types, note);
  const numberAt = (keyword: string): number | undefined => {
    const number = numberOf(schema[keyword]);
    if (number === undefined && !/^(null|true|false)$/.test(textOf(schema[keyword]) ?? "null"))
      note(`"${keyword}" is no number, and is left out.`);
    return number;
  };
  if (mayBe("number", "integer")) {
    for (const bound of ["Minimum", "Maximum"]) {
      const [inclusive, exclusive] = [bound.toLowerCase(), `exclusive${bound}`];
      for (const keyword of [exclusive, inclusive]) {
        const number = numberAt(keyword);
        if (number !== undefined) limits[isTrue(schema[exclusive]) ? exclusive : keyword] = number;
      }
    }
    const step = numberAt("multipleOf");
    if (step !== undefined && step > 0) limits.multipleOf = step;
  }
  for (const [, ending] of Object.entries(COUNTS).filter(([type]) => mayBe(type))) {
    for (const keyword of [`min${ending}`, `max${ending}`]) {
      const count = numberAt(keyword);
      if (Number.isSafeInteger(count) && count! >= 0) limits[keyword] = count;
    }
  }
  for (const ending of ["imum", ...Object.values(COUNTS)]) {
    if (!(Number(limits[`min${ending}`]) > Number(limits[`max${ending}`]))) continue;
    note("A lower bound above the upper one is left out with it, since no value could pass.");
    limits[`min${ending}`] = limits[`max${ending}`] = undefined;
  }
  if (mayBe("array") && isTrue(schema.uniqueItems)) limits.uniqueItems = true;
  if (mayBe("string") && isCheckedFormat(schema.format)) limits.format = schema.format;
  if (mayBe("string") && typeof schema.pattern === "string") {
    if (compiles(schema.pattern)) limits.pattern = schema.pattern;
    else note("A pattern that JavaScript cannot read is not checked. It is in the description.");
  }
  return limits;
}

function choicesOf(schema: JsonObject, types: readonly string[], note: (reason: string) => void): JsonObject {
  const written = "const" in schema ? [schema.const] : listOf(schema.enum);
  if (written.length === 0) return {};
  const slot = Slot.of(types.length > 0 ? { type: types } : {});
  // YAML makes a number of an unquoted 1, whatever the type says.
  const asTyped = (value: unknown): unknown[] =>
    [
      value,
      typeof value === "object" || typeof value === "string" ? value : JSON.stringify(value),
      Number(textOf(value)),
    ]
      .filter((each) => !Number.isNaN(each) && slot.admits(each))
      .slice(0, 1);
  const choices = written.flatMap(asTyped);
  if (choices.length < written.filter((value) => value !== null).length)
    note("Choices that are not of their own schema's type are left out.");
  if (choices.length === 0) return {};
  return { enum: [...new Set(isTrue(schema.nullable) && types.includes("null") ? [...choices, null] : choices)] };
}

/**
 * A default is the API's to apply. As a spec's own it would be sent, and a PATCH would then reset every field that its
 * caller left out. So it is only described, like all else that is not checked.
 */
export function descriptionOf(schema: JsonObject, areLimitsChecked = true): string | undefined {
  const { format, pattern } = schema;
  const isChecked = areLimitsChecked && isCheckedFormat(format);
  return withRemarks(
    proseOf(schema.description),
    schema.default !== undefined && schema.default !== null && `Default: ${preview(schema.default, 200)}.`,
    typeof format === "string" && !ANNOTATION_FORMATS.has(format) && !isChecked && `Format: ${format}.`,
    !areLimitsChecked && Array.isArray(schema.enum) && `One of: ${preview(schema.enum, 200)}.`,
    typeof pattern === "string" && !compiles(pattern) && `Pattern: ${pattern}`,
  );
}

function isCheckedFormat(format: unknown): boolean {
  return typeof format === "string" && FORMATS.includes(format) && !ANNOTATION_FORMATS.has(format);
}

function compiles(pattern: string): boolean {
  try {
    return Boolean(compilePattern(pattern));
  } catch {
    return false;
  }
}
