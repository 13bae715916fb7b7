// Ajv, set up once for the checks of the compiler and for the validators that it emits.
import { createRequire } from "node:module";
import type { Ajv2020, ValidateFunction } from "ajv/dist/2020.js";
import { fullFormats } from "ajv-formats/dist/formats.js";
import { compilePattern, type SchemaObject } from "toolwright/internal/compiler";
import { guardBranches } from "./branch-guards.js";
import { separatePatternFields } from "./pattern-fields.js";

type AjvLibrary = typeof import("ajv/dist/2020.js") &
  Pick<typeof import("ajv/dist/compile/codegen/index.js"), "ValueScope"> & {
    standalone: typeof import("ajv/dist/standalone/index.js").default;
  };

const INHERITED = Object.getOwnPropertyNames(Object.prototype).map((name) => JSON.stringify(name));

let library: AjvLibrary | undefined;

/** It is slow to load, and a run that finds its validators made already has no need of it. */
export function loadAjv(): AjvLibrary {
  const require = createRequire(import.meta.url);
  return (library ??= {
    ...require("ajv/dist/2020.js"),
    ValueScope: require("ajv/dist/compile/codegen/index.js").ValueScope,
    standalone: require("ajv/dist/standalone/index.js"),
  }) as AjvLibrary;
}

export function compileValidator(checked: SchemaObject): ValidateFunction {
  return ajvFor(checked, "function").compile(adapted(checked));
}

/** A CommonJS module that exports the schema's validator. The same schema always gives the same text. */
export function standaloneCode(checked: SchemaObject): string {
  const ajv = ajvFor(checked, "source");
  // Trimming joins the thousands of pieces that the text is made of, which would otherwise all stay in memory.
  return loadAjv()
    .standalone(ajv, ajv.compile(adapted(checked)))
    .trim();
}

/** The same schema, in a form for which Ajv's code is sound and quick. */
function adapted(checked: SchemaObject): SchemaObject {
  return separatePatternFields(guardBranches(checked));
}

const regExp = Object.assign((source: string) => compilePattern(source), { code: 'require("toolwright/pattern")' });

const instances = new Map<string, Ajv2020>();

type Product = "source" | "function";

/** An instance with no trace of what it compiled before, on from which it would number its variables. */
function ajvFor(schema: SchemaObject, product: Product): Ajv2020 {
  const { ValueScope } = loadAjv();
  const json = JSON.stringify(schema);
  // Telling own fields from inherited ones is slower, and matters only for a field such as "constructor".
  const ownProperties = INHERITED.some((name) => json.includes(name));
  const key = `${product} ${ownProperties}`;
  const ajv = instances.get(key) ?? instances.set(key, newAjv(product, ownProperties)).get(key)!;
  return Object.assign(ajv.removeSchema(), { scope: new ValueScope({ ...ajv.scope.opts, scope: {} }) });
}

function newAjv(product: Product, ownProperties: boolean): Ajv2020 {
  const { Ajv2020, _ } = loadAjv();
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
