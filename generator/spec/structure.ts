// Holds data to spec.schema.json. What fails is reported and dropped, so that later checks can trust the rest.
import type { ErrorObject } from "ajv/dist/2020.js";
import {
  didYouMean,
  isObject,
  type JsonObject,
  nearest,
  pointerSegments,
  preview,
  resolveReference,
  type SchemaObject,
} from "toolwright/internal/compiler";
import type { Diagnostics } from "./diagnostics.js";
import type { Located } from "./located.js";
import { SPEC_SCHEMA, type SpecPart, validatorOf } from "./spec-validator.js";

const KIND_NAMES: Record<string, string> = {
  string: "text",
  object: "a mapping",
  array: "a list",
  number: "a number",
  integer: "a whole number",
  boolean: "true or false",
};

/** The keys that a definition of the spec's schema knows. */
export function keysOf(definition: string): string[] {
  return knownKeys(resolveReference(`#/$defs/${definition}`, SPEC_SCHEMA) as SchemaObject);
}

/** Those that it adds to the definition that it extends. */
export function ownKeysOf(definition: string): string[] {
  return Object.keys((resolveReference(`#/$defs/${definition}`, SPEC_SCHEMA) as SchemaObject).properties ?? {});
}

function knownKeys(schema: SchemaObject): string[] {
  const base = resolveReference(schema.$ref, SPEC_SCHEMA);
  return [...Object.keys(schema.properties ?? {}), ...(isObject(base) ? knownKeys(base) : [])];
}

export function checkStructure(root: Located, diagnostics: Diagnostics, part: SpecPart = "document"): void {
  const validate = validatorOf(part);
  if (validate(root.value)) return;
  const holderOf = (steps: readonly string[]): JsonObject => root.at(...steps.slice(0, -1)).value as JsonObject;
  for (const { keyword, params, data, instancePath } of validate.errors!) {
    // Where text is wanted, `1.10` is the text "1.10".
    const isText = keyword === "type" && [params.type].flat().includes("string") && instancePath !== "";
    if (!isText || (typeof data !== "number" && typeof data !== "boolean")) continue;
    const steps = pointerSegments(instancePath);
    holderOf(steps)[steps.at(-1)!] = root.at(...steps).spelling;
  }
  if (validate(root.value)) return;
  const faults = validate.errors!.filter((fault) => fault.keyword !== "if" && fault.propertyName === undefined);
  // A misspelt key would also be reported as missing.
  const meant = new Set(faults.flatMap((fault) => unknownKey(fault)?.meant ?? []));
  const toDrop = faults.flatMap((fault) => {
    const isEcho = meant.has(`${fault.instancePath}/${fault.params.missingProperty}`);
    const steps = pointerSegments(fault.instancePath);
    const dropped = isEcho ? undefined : report(fault, root.at(...steps), diagnostics);
    return dropped ? [[...steps, ...dropped]] : [];
  });
  for (const steps of toDrop) if (steps.length > 0 && holderOf(steps)) delete holderOf(steps)[steps.at(-1)!];
}

function unknownKey({ params, parentSchema, instancePath }: ErrorObject): { name: string; meant?: string } | undefined {
  const name = (params.additionalProperty ?? params.unevaluatedProperty) as string | undefined;
  if (name === undefined) return undefined;
  const suggestion = nearest(name, knownKeys(parentSchema!));
  return { name, meant: suggestion && `${instancePath}/${suggestion}` };
}

/** Returns the steps from `node` to what must be dropped, if anything must. */
function report(fault: ErrorObject, node: Located, diagnostics: Diagnostics): string[] | undefined {
  const { keyword, params } = fault;
  const schema = fault.parentSchema as {
    title?: string;
    description?: string;
    propertyNames?: { description: string };
  };
  const name = unknownKey(fault)?.name;
  if (name !== undefined) return reportUnknownKey(fault, node.at(name), diagnostics) ? [name] : undefined;
  if (keyword === "propertyNames") {
    const message = `${preview(params.propertyName)} cannot be a name here. Use ${schema.propertyNames!.description}.`;
    diagnostics.error(node.at(params.propertyName).key, "bad-name", message.replace(/\.\.$/, "."));
    return [params.propertyName];
  }
  if (keyword === "required") {
    const message = `${capitalised(schema.title ?? "this")} needs the key "${params.missingProperty}".`;
    if (!node.at(params.missingProperty).isBroken) diagnostics.error(node.key, "missing-key", message);
    return undefined;
  }
  // A value that is gone has been reported already.
  if (node.value === undefined) return undefined;
  if (keyword === "enum") {
    const allowed = params.allowedValues as string[];
    const advice = didYouMean(node.spelling, allowed) || ` Use one of: ${allowed.join(", ")}.`;
    const isHint = schema.title === "hint";
    diagnostics.error(
      node,
      isHint ? "unknown-hint" : "bad-value",
      `${preview(node.value)} is not ${isHint ? "a hint" : "allowed here"}.${advice}`,
    );
  } else if (keyword === "uniqueItems") {
    const [first, second] = [Math.min(params.i, params.j), Math.max(params.i, params.j)];
    diagnostics.error(node.at(second), "duplicate", `${preview(node.at(first).value)} is listed twice.`);
    return [String(second)];
  } else diagnostics.error(node, "bad-value", `${subjectOf(node)} must ${expectation(fault, node)}`);
  return [];
}

function reportUnknownKey({ parentSchema }: ErrorObject, member: Located, diagnostics: Diagnostics): boolean {
  const name = String(member.step);
  const known = knownKeys(parentSchema!);
  const isType = parentSchema!.unevaluatedProperties === false;
  // Ajv counts a key as unevaluated when another key beside it fails.
  if (known.includes(name) || (isType && name.startsWith("x-"))) return false;
  const hint = nearest(name, ["read-only", "additive", "destructive", "idempotent"]);
  const bound = { min: "minimum", max: "maximum" }[name];
  const looksLikeField =
    isType && typeof member.value === "string" && /^(string|integer|number|boolean)\b/.test(member.value);
  let advice = looksLikeField && name.length < 3 ? "" : didYouMean(name, known);
  if (isType && typeof bound === "string") advice = ` Did you mean "${bound}", "${name}Length" or "${name}Items"?`;
  if (!advice && hint && known.includes("hints")) advice = ` Did you mean "hints: [${hint}]"?`;
  if (!advice && isType) {
    advice = name.startsWith("$")
      ? ' Name shared types under "schemas", or use "inputSchema".'
      : ' If it is a field, put it under "fields".';
  }
  const message = `${preview(name)} is not a ${isType ? "keyword" : "key"} of ${parentSchema!.title}.`;
  diagnostics.error(
    member.key,
    isType ? "unknown-keyword" : "unknown-key",
    message + (advice || ` The keys are: ${known.join(", ")}.`),
  );
  return true;
}

function subjectOf({ step }: Located): string {
  if (step === "") return "A spec";
  return /^\d+$/.test(String(step)) ? "This item" : preview(step);
}

function expectation({ keyword, params, parentSchema, message }: ErrorObject, node: Located): string {
  if (keyword === "const") return `be ${params.allowedValue}. A newer format needs a newer toolwright.`;
  if (keyword === "pattern") return `be ${parentSchema!.description}.`;
  if (keyword === "minLength" || keyword === "minItems") return "not be empty.";
  if (keyword !== "type") return `${message?.replace(/^must /, "")}.`;
  if (parentSchema!.unevaluatedProperties === false)
    return 'be a type. Write a list of T as "T[]", and choices as { enum: [a, b] }.';
  const kinds = [params.type as string].flat().flatMap((kind) => KIND_NAMES[kind] ?? []);
  const advice =
    node.step === "required" ? ' A field is required unless its name ends in "?" or it has a default.' : "";
  return `be ${kinds.join(" or ")}, not ${preview(node.value, 40)}.${advice}`;
}

function capitalised(text: string): string {
  return text[0]!.toUpperCase() + text.slice(1);
}
