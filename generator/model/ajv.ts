// Ajv, set up alike for the checks of the compiler and for the validators that it emits.
import type { Ajv2020, ValidateFunction } from "ajv/dist/2020.js";
import { compilePattern, FORMAT_CHECKS, isObject, type SchemaObject } from "toolwright/internal/compiler";
import { loadAjv } from "../shared/ajv.js";
import { guardBranches } from "./branch-guards.js";
import { linearCode, useLinearKeywords } from "./linear-code.js";
import { separatePatternFields } from "./pattern-fields.js";
import { MAX_DEPTH } from "./sizes.js";
import { someSchema } from "./subschemas.js";

const INHERITED = Object.getOwnPropertyNames(Object.prototype).map((name) => JSON.stringify(name));

export function compileValidator(checked: SchemaObject): ValidateFunction {
  return compile(newAjv("function", namesInherited(checked)), adapted(checked));
}

/** A CommonJS module that exports the schema's validator. The same schema always gives the same text. */
export function standaloneCode(checked: SchemaObject): string {
  const ajv = sourceAjv(namesInherited(checked));
  // Trimming joins the thousands of pieces that the text is made of, which would otherwise all stay in memory.
  return linearCode(loadAjv().standalone(ajv, compile(ajv, adapted(checked))), checked).trim();
}

/** Ajv compiles a reference where it meets it, and so would overflow the stack on its way round a large ring. */
function compile(ajv: Ajv2020, schema: SchemaObject): ValidateFunction {
  const definitions = isObject(schema.$defs) ? Object.entries(schema.$defs) : [];
  let parts = 0;
  if (definitions.length > 1 && someSchema({ $defs: schema.$defs }, () => ++parts > MAX_DEPTH)) {
    const { SchemaEnv, compileSchema } = loadAjv().compiler;
    const root = ajv._addSchema(schema);
    const named = definitions.map(
      ([key, each]) =>
        (root.refs[`#/$defs/${key}`] = new SchemaEnv({ schema: each as SchemaObject, root, baseId: root.baseId })),
    );
    for (const each of named) compileSchema.call(ajv, each);
  }
  return ajv.compile(schema);
}

/** The same schema, in a form for which Ajv's code is sound and quick. */
function adapted(checked: SchemaObject): SchemaObject {
  return separatePatternFields(guardBranches(checked));
}

const regExp = Object.assign((source: string) => compilePattern(source), { code: 'require("toolwright/pattern")' });

/** Telling own fields from inherited ones is slower, and matters only for a field such as "constructor". */
function namesInherited(schema: SchemaObject): boolean {
  const json = JSON.stringify(schema);
  return INHERITED.some((name) => json.includes(name));
}

const sourceInstances = new Map<boolean, Ajv2020>();

/** Making an instance takes a fifth of a schema's time. One that is used again must number its variables from 0. */
function sourceAjv(ownProperties: boolean): Ajv2020 {
  const ajv = sourceInstances.get(ownProperties) ?? newAjv("source", ownProperties);
  sourceInstances.set(ownProperties, ajv);
  const scope = new (loadAjv().ValueScope)({ ...ajv.scope.opts, scope: {} });
  return Object.assign(ajv.removeSchema(), { scope });
}

function newAjv(product: "source" | "function", ownProperties: boolean): Ajv2020 {
  const { Ajv2020, _ } = loadAjv();
  // Where only the source is wanted, Node is spared compiling it.
  const code = product === "source" && { source: true, process: () => "return () => {};" };
  const ajv = new Ajv2020({
    allErrors: true,
    messages: false,
    ownProperties,
    // Inlining would undo what keeps a very large schema small.
    inlineRefs: false,
    formats: FORMAT_CHECKS,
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
  return useLinearKeywords(ajv);
}
