// Finds keywords that cannot work as they are written.
import {
  compilePattern,
  didYouMean,
  errorMessage,
  fillDefaults,
  type JsonObject,
  PATH_KEYWORD,
  preview,
  type SchemaObject,
  Slot,
} from "toolwright/internal/compiler";
import type { Located } from "../spec/located.js";
import { close } from "./closing.js";
import type { Build } from "./scope.js";
import { hasOneType } from "./subschemas.js";
import { checkedForm, FORMATS } from "./validation.js";

const KEYWORDS_BY_TYPE: Record<string, string[]> = {
  string: ["minLength", "maxLength", "pattern"],
  number: ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"],
  array: ["items", "prefixItems", "contains", "minItems", "maxItems", "uniqueItems"],
  object: ["fields", "properties", "required", "additionalProperties", "minProperties", "maxProperties"],
};
const TYPE_OF_KEYWORD = new Map(
  Object.entries(KEYWORDS_BY_TYPE).flatMap(([type, keywords]) => keywords.map((keyword) => [keyword, type])),
);
const NEED_RESOLVING = [PATH_KEYWORD, "default", "examples"];
const BOUNDS = ["imum", "Length", "Items", "Properties"].map((bound) => [`min${bound}`, `max${bound}`] as const);

/** False for a name that JavaScript objects cannot hold safely. */
export function checkFieldNames({ diagnostics }: Build, name: string, at: Located): boolean {
  if (name !== "__proto__" && name !== "") return true;
  diagnostics.error(at.key, "bad-name", `A field cannot be named "${name}".`);
  return false;
}

/** Removes from `schema` each pattern that does not compile. */
export function checkPatterns({ diagnostics }: Build, node: Located, schema: JsonObject): void {
  const compiles = (source: string, at: Located): boolean => {
    try {
      return Boolean(compilePattern(source));
    } catch (error) {
      diagnostics.error(at, "bad-pattern", `${errorMessage(error)}.`);
      return false;
    }
  };
  if (typeof schema.pattern === "string" && !compiles(schema.pattern, node.at("pattern"))) delete schema.pattern;
  const patterned = (schema.patternProperties ?? {}) as JsonObject;
  for (const source of Object.keys(patterned)) {
    if (!compiles(source, node.at("patternProperties", source).key)) delete patterned[source];
  }
}

export function unknownFormat(format: unknown): string | undefined {
  if (typeof format !== "string" || FORMATS.includes(format)) return undefined;
  return `The format ${preview(format)} is not known, so it cannot be checked.${didYouMean(format, FORMATS)}`;
}

/** Why a default cannot stand, if it cannot. */
export function defaultFault({ validation }: Build, checked: SchemaObject, value: unknown): string | undefined {
  const faults = validation.faults(checked, value);
  if (faults.length > 0) {
    const advice =
      typeof value !== "string" && typeof value !== "object" && Slot.of(checked).admits("")
        ? " If it is text, put it in quotes."
        : "";
    return `The default fails its own schema: ${faults
      .map((fault) => fault.text)
      .join("; ")
      .replace(/([^?])$/, "$1.")}${advice}`;
  }
  try {
    fillDefaults(Slot.of(checked), value);
    return undefined;
  } catch {
    return "The default holds itself, and so never ends.";
  }
}

/** Checks one mapping of the shorthand, once named schemas can be resolved. */
export function checkKeywords(build: Build, node: Located, declared: SchemaObject): void {
  if (node.isBroken) return;
  const { diagnostics } = build;
  const written = node.value as JsonObject;
  // Most mappings state their type and hold no value to check, and resolving them is most of a model's cost.
  const isPlain = hasOneType(declared) && !NEED_RESOLVING.some((keyword) => keyword in declared);
  if (!isPlain && (build.sizes.hasRefused || !build.sizes.passes(declared, node))) return;
  const checked = isPlain ? undefined : checkedForm(close(build.definitions.inline(declared)));
  const slot = Slot.of(checked ?? ofType(declared.type as string));
  const types = slot.shapes
    .flatMap((shape) => shape.types ?? ["any"])
    .map((type) => (type === "integer" ? "number" : type));
  const itemsAdvice = types.includes("array") ? ' For each item, put it under "items".' : "";

  for (const keyword of types.includes("any") ? [] : Object.keys(written)) {
    const type = TYPE_OF_KEYWORD.get(keyword);
    if (type === undefined || types.includes(type)) continue;
    diagnostics.error(
      node.at(keyword).key,
      "bad-type",
      `"${keyword}" has no effect, since this is never of type ${type}.${itemsAdvice}`,
    );
  }
  if ("format" in written && types.every((type) => type === "array")) {
    diagnostics.error(node.at("format").key, "bad-type", `"format" has no effect on an array.${itemsAdvice}`);
  }
  for (const [least, most] of BOUNDS) {
    if (least in written && Number(written[least]) > Number(written[most]))
      diagnostics.error(node.at(most), "bad-value", `"${most}" is less than "${least}", so no value can pass.`);
  }
  const formatFault = unknownFormat(written.format);
  if (formatFault) diagnostics.error(node.at("format"), "unknown-format", formatFault);
  if ("path" in written && !holdsText(slot, 0)) {
    diagnostics.error(node.at("path").key, "bad-path", '"path" needs a string, or an array of strings.');
  }
  if ("enum" in written || "const" in written) checkChoices(build, node, slot, itemsAdvice);
  if (!checked || node.isBroken) return;

  const fault = "default" in written && defaultFault(build, checked, written.default);
  if (fault) diagnostics.error(node.at("default"), "bad-default", fault);
  for (const example of node.at("examples").items() as Located[]) {
    const [first] = build.validation.faults(checked, example.value);
    if (first) diagnostics.error(example, "bad-example", `The example fails its own schema: ${first.text}`);
  }
}

const schemasOfTypes = new Map<string, SchemaObject>();

/** The same object each time, so that its slot is worked out once. */
function ofType(type: string): SchemaObject {
  return schemasOfTypes.get(type) ?? schemasOfTypes.set(type, { type }).get(type)!;
}

function checkChoices({ diagnostics }: Build, node: Located, slot: Slot, itemsAdvice: string): void {
  const choices: Located[] = [...node.at("enum").items(), node.at("const")].filter(
    (choice) => choice.value !== undefined,
  );
  if (Array.isArray(node.at("enum").value) && node.at("enum").items().length === 0)
    diagnostics.error(node.at("enum"), "bad-value", '"enum" must not be empty.');
  const fitsType = (value: unknown): boolean =>
    slot.shapes.some(({ types }) => types?.some((type) => Slot.of(ofType(type)).admits(value)) ?? true);
  for (const choice of choices.filter(({ value }) => !fitsType(value))) {
    const advice = fitsType("") ? " If it is text, put it in quotes." : itemsAdvice;
    diagnostics.error(
      choice,
      "bad-value",
      `${choice.spelling} is not of this type, so it could never be sent.${advice}`,
    );
  }
}

function holdsText(slot: Slot, depth: number): boolean {
  const MAX_NESTED_ARRAYS = 8;
  return slot.shapes.some((shape) => {
    if (shape.types?.includes("string") ?? true) return true;
    return shape.types!.includes("array") && depth < MAX_NESTED_ARRAYS && holdsText(shape.element(0), depth + 1);
  });
}
