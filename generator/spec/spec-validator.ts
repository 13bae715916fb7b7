import { createRequire } from "node:module";
import { compileFunction } from "node:vm";
import type { ValidateFunction } from "ajv/dist/2020.js";
import type { SchemaObject } from "toolwright/internal/compiler";
import { loadAjv } from "../shared/ajv.js";
import { PackagePart } from "../shared/package-parts.js";
import { readPackageFile } from "../shared/package-root.js";

export const SPEC_SCHEMA = JSON.parse(readPackageFile("spec.schema.json")) as SchemaObject;

const PARTS = { document: "spec", jsonSchema: "spec#/$defs/jsonSchema", extension: "spec#/$defs/extension" };
export type SpecPart = keyof typeof PARTS;

/** A CommonJS module that exports a validator for each part. */
export const specValidators = new PackagePart("spec-validators", (): string => {
  const { Ajv2020, standalone } = loadAjv();
  const options = { allErrors: true, verbose: true, strict: false, meta: false, validateSchema: false };
  const ajv = new Ajv2020({ ...options, code: { source: true, optimize: false } });
  return standalone(ajv.addSchema(SPEC_SCHEMA, "spec"), PARTS);
});

const validators: Partial<Record<SpecPart, ValidateFunction>> = {};

export function validatorOf(part: SpecPart): ValidateFunction {
  if (!validators[part])
    compileFunction(specValidators.get(), ["exports", "require"])(validators, createRequire(import.meta.url));
  return validators[part]!;
}
