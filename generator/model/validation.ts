// Ajv, set up once for the checks of the compiler and for the validators that it emits.
import { Ajv2020, type ValidateFunction } from "ajv/dist/2020.js";
import { fullFormats } from "ajv-formats/dist/formats.js";
import standalone from "ajv/dist/standalone/index.js";
import { _, ValueScope } from "ajv/dist/compile/codegen/index.js";
import { compilePattern, type Explanation, explain, fits, type SchemaObject, Slot } from "toolwright/internal/compiler";
import { guardBranches } from "./branch-guards.js";
import { separatePatternFields } from "./pattern-fields.js";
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

/** A CommonJS module that exports the schema's validator. The same schema always gives the same text. */
export function standaloneCode(checked: SchemaObject): string {
  const ajv = ajvFor(JSON.stringify(checked), "source");
  return standalone.default(ajv, ajv.compile(adapted(checked)));
}

export class Validation {
  readonly #compiled = new Map<string, ValidateFunction>();

  /** A schema that does not compile holds a part with an error, which is reported where it was written. */
  #compile(checked: SchemaObject): ValidateFunction | undefined {
    const json = JSON.stringify(checked);
    try {
      if (!this.#compiled.has(json)) this.#compiled.set(json, ajvFor(json, "function").compile(adapted(checked)));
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

/** The same schema, in a form for which Ajv's code is sound and quick. */
function adapted(checked: SchemaObject): SchemaObject {
  return separatePatternFields(guardBranches(checked));
}

const regExp = Object.assign((source: string) => compilePattern(source), { code: 'require("toolwright/pattern")' });

const instances = new Map<string, Ajv2020>();

type Product = "source" | "function";

/** An instance with no trace of what it compiled before, on from which it would number its variables. */
function ajvFor(schemaJson: string, product: Product): Ajv2020 {
  // Telling own fields from inherited ones is slower, and matters only for a field such as "constructor".
  const ownProperties = INHERITED.some((name) => schemaJson.includes(name));
  const key = `${product} ${ownProperties}`;
  const ajv = instances.get(key) ?? instances.set(key, newAjv(product, ownProperties)).get(key)!;
  return Object.assign(ajv.removeSchema(), { scope: new ValueScope({ ...ajv.scope.opts, scope: {} }) });
}

function newAjv(product: Product, ownProperties: boolean): Ajv2020 {
  // Where only the source is wanted, Node is spared compiling it.
  const code = product === "source" && { source: true, process: () => "return () => {};" };
  return new Ajv2020({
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
    code: { ...code, optimize: false, regExp, formats: _`require("ajv-formats/dist/formats").fullFormats` },
  });
}
