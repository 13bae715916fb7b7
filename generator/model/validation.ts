// Ajv, set up once for the checks of the compiler and for the validators that it emits.
import { Ajv2020, type ValidateFunction } from "ajv/dist/2020.js";
import { fullFormats } from "ajv-formats/dist/formats.js";
import { _ } from "ajv/dist/compile/codegen/index.js";
import { compilePattern, type Explanation, explain, fits, type SchemaObject, Slot } from "toolwright/internal/compiler";
import { guardBranches } from "./branch-guards.js";
import { isAnnotation, someSchema, without } from "./subschemas.js";

export const FORMATS = Object.keys(fullFormats);

/** The keywords that `fits` checks in full. */
const SIMPLE = new Set(["type", "enum", "const", "default", "minimum", "maximum", "minLength", "maxLength", "pattern"]);
const INHERITED = Object.getOwnPropertyNames(Object.prototype).map((name) => JSON.stringify(name));

/** What the runtime needs of a schema. */
export function checkedForm(schema: SchemaObject): SchemaObject {
  return without(
    schema,
    (keyword, value) => isAnnotation(keyword) || (keyword === "format" && !FORMATS.includes(value as string)),
  );
}

export class Validation {
  readonly #instances = new Map<boolean, Ajv2020>();
  readonly #compiled = new Map<string, { ajv: Ajv2020; validate: ValidateFunction }>();

  compile(checked: SchemaObject): { ajv: Ajv2020; validate: ValidateFunction } {
    const json = JSON.stringify(checked);
    if (!this.#compiled.has(json)) {
      // Telling own fields from inherited ones is slower, and matters only for a field such as "constructor".
      const ajv = this.#instance(INHERITED.some((name) => json.includes(name)));
      this.#compiled.set(json, { ajv, validate: ajv.compile(guardBranches(checked)) });
    }
    return this.#compiled.get(json)!;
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
    const { validate } = this.compile(checked);
    return validate(value) ? [] : explain(slot, value, validate.errors);
  }

  #instance(ownProperties: boolean): Ajv2020 {
    if (!this.#instances.has(ownProperties)) {
      const regExp = Object.assign((source: string) => compilePattern(source), {
        code: 'require("toolwright/pattern")',
      });
      const ajv = new Ajv2020({
        allErrors: true,
        messages: false,
        ownProperties,
        // Inlining would undo what keeps a very large schema small.
        inlineRefs: false,
        formats: fullFormats,
        // Division in binary would refuse 19.99 as a multiple of 0.01.
        multipleOfPrecision: 7,
        // Schemas arrive checked and normalised.
        strict: false,
        strictNumbers: true,
        meta: false,
        validateSchema: false,
        logger: false,
        code: { source: true, optimize: false, regExp, formats: _`require("ajv-formats/dist/formats").fullFormats` },
      });
      this.#instances.set(ownProperties, ajv);
    }
    return this.#instances.get(ownProperties)!;
  }
}
