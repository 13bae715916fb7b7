// Checks the values that a spec holds, such as defaults and examples, against their schemas.
import type { ValidateFunction } from "ajv/dist/2020.js";
import { fullFormats } from "ajv-formats/dist/formats.js";
import { type Explanation, explain, fits, type SchemaObject, Slot } from "toolwright/internal/compiler";
import { compileValidator } from "./ajv.js";
import { isAnnotation, someSchema, without } from "./subschemas.js";

export const FORMATS = Object.keys(fullFormats);

/** The keywords that `fits` checks in full. */
const SIMPLE = new Set(["type", "enum", "const", "default", "minimum", "maximum", "minLength", "maxLength", "pattern"]);

/** What the runtime needs of a schema. */
export function checkedForm(schema: SchemaObject): SchemaObject {
  return without(
    schema,
    (keyword, value) => isAnnotation(keyword) || (keyword === "format" && !FORMATS.includes(value as string)),
  );
}

export class Validation {
  readonly #compiled = new Map<string, ValidateFunction>();

  /** A schema that does not compile holds a part with an error, which is reported where it was written. */
  #compile(checked: SchemaObject): ValidateFunction | undefined {
    const json = JSON.stringify(checked);
    try {
      if (!this.#compiled.has(json)) this.#compiled.set(json, compileValidator(checked));
    } catch {
      return undefined;
    }
    return this.#compiled.get(json);
  }

  /** Why a value fails a schema. Empty if it passes. */
  faults(checked: SchemaObject, value: unknown): Explanation[] {
    const slot = Slot.of(checked);
    const isSimple = !someSchema(checked, (node) => Object.keys(node).some((keyword) => !SIMPLE.has(keyword)));
    if (
      isSimple &&
      slot.shapes.some((shape) => fits(shape, value) && fits(Slot.of({ type: checked.type }).shapes[0]!, value))
    )
      return [];
    const validate = this.#compile(checked);
    return !validate || validate(value) ? [] : explain(slot, value, validate.errors);
  }
}
