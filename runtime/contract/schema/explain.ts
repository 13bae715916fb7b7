// Turns a validator's records into lines that say what came and what is expected.
import { counted } from "../counted.js";
import { getOwn, pointerSegments, preview } from "../json.js";
import { isBigInteger } from "../numerals.js";
import { didYouMean, nearest } from "../suggest.js";
import { intendedShape } from "./match.js";
import type { Shape, Slot } from "./shape.js";
import type { Violation } from "./types.js";

const MAX_LINES = 50;

const MAX_STEPS = 100;
const MAX_NAMES_LISTED = 30;

export interface Explanation {
  path: string[];
  text: string;
}

interface ExplainOptions {
  /** For secrets. */
  hidesValues?: boolean | undefined;
}

interface Place {
  path: string[];
  slot: Slot;
  value: unknown;
  /** Undefined when the value resembles no single branch of a union. */
  shape: Shape | undefined;
}

export function explain(
  root: Slot,
  value: unknown,
  violations: readonly Violation[] | null | undefined,
  { hidesValues = false }: ExplainOptions = {},
): Explanation[] {
  const previews = new Map<unknown, string>();
  const show = (shown: unknown): string =>
    hidesValues ? "another value" : (previews.get(shown) ?? previews.set(shown, preview(shown)).get(shown)!);
  const lines = new Map<string, Explanation>();
  const collect = (isRelevant: (violation: Violation, place: Place) => boolean): void => {
    for (const violation of violations ?? []) {
      if (lines.size > MAX_LINES) return;
      const place = locate(root, value, pointerSegments(violation.instancePath));
      if (!isRelevant(violation, place)) continue;
      const { path, problem } = describeViolation(violation, place, show);
      const text = path.length > 0 ? `${formatPath(path)}: ${problem}` : problem;
      lines.set(text, { path, text });
    }
  };
  collect(concernsIntendedShape);
  if (lines.size === 0) collect(() => true);
  const all = [...lines.values()];
  return all.length > MAX_LINES ? [...all.slice(0, MAX_LINES), { path: [], text: "and more" }] : all;
}

function locate(root: Slot, whole: unknown, segments: readonly string[]): Place {
  const path: string[] = [];
  let place: Place = { path, slot: root, value: whole, shape: intendedShape(root, whole) };
  for (const segment of segments) {
    const { shape, value: parent } = place;
    if (!shape) break;
    const slot = Array.isArray(parent) ? shape.element(Number(segment)) : shape.field(segment);
    const value = getOwn(parent, segment);
    path.push(segment);
    place = { path, slot, value, shape: intendedShape(slot, value) };
  }
  return place;
}

/** A failed union reports the faults of every branch. Only those of the branch that was meant help. */
function concernsIntendedShape({ keyword, params, propertyName }: Violation, { shape, slot, value }: Place): boolean {
  if (propertyName !== undefined) return false;
  if (!shape) return slot.shapes.length > 0 || keyword === "false schema";
  const isConditional = ["if", "dependentSchemas"].some((name) => shape.keyword(name) !== undefined);
  switch (keyword) {
    case "type":
    case "enum":
    case "const":
      return !shape.admits(value);
    case "required":
      return shape.required.has(String(params.missingProperty)) || isConditional;
    case "additionalProperties":
    case "unevaluatedProperties":
      return shape.field(String(params.additionalProperty ?? params.unevaluatedProperty)).shapes.length === 0;
    case "oneOf":
      return Array.isArray(params.passingSchemas);
    case "anyOf":
    case "if":
      return false;
    default:
      return shape.admits(value) && shape.keyword(keyword) !== undefined;
  }
}

function describeViolation(
  { keyword, params }: Violation,
  { path, slot, shape, value }: Place,
  show: (value: unknown) => string,
): { path: string[]; problem: string } {
  if (slot.shapes.length === 0) return { path, problem: "not allowed" };
  if (shape && params.missingProperty !== undefined) {
    const name = params.missingProperty as string;
    const because = typeof params.property === "string" ? ` (needed with "${params.property}")` : "";
    return { path: [...path, name], problem: `missing${because}; expected ${describeSlot(shape.field(name))}` };
  }
  const unknown = (params.additionalProperty ?? params.unevaluatedProperty) as string | undefined;
  if (shape && unknown !== undefined) return { path: [...path, unknown], problem: unknownField(unknown, shape) };
  if (keyword === "type" && isBigInteger(value) && slot.admits(Number(value)))
    return {
      path,
      problem: `got ${show(BigInt(value))}, which this tool would round; it takes integers up to ${Number.MAX_SAFE_INTEGER}`,
    };
  const expected = (shape && expectation(keyword, params)) || describeSlot(slot);
  const choices = slot.shapes.flatMap((each) => each.values ?? []).filter((choice) => typeof choice === "string");
  const hint = typeof value === "string" && !slot.admits(value) ? didYouMean(value, choices) : "";
  return { path, problem: `got ${show(value)}; expected ${expected}${hint && `.${hint}`}` };
}

function unknownField(name: string, shape: Shape): string {
  const names = [...shape.fields.keys()];
  const suggestion = nearest(name, names);
  if (suggestion !== undefined) return `unknown field. Did you mean "${suggestion}"?`;
  return names.length > 0 ? `unknown field; the fields are ${listed(names)}` : "unknown field; none is expected";
}

const EXPECTATIONS: Record<string, (params: Record<string, unknown>) => string> = {
  minimum: ({ limit }) => `at least ${preview(limit)}`,
  maximum: ({ limit }) => `at most ${preview(limit)}`,
  exclusiveMinimum: ({ limit }) => `more than ${preview(limit)}`,
  exclusiveMaximum: ({ limit }) => `less than ${preview(limit)}`,
  multipleOf: ({ multipleOf }) => `a multiple of ${preview(multipleOf)}`,
  minLength: ({ limit }) => `at least ${counted(limit, "character")}`,
  maxLength: ({ limit }) => `at most ${counted(limit, "character")}`,
  minItems: ({ limit }) => `at least ${counted(limit, "item")}`,
  maxItems: ({ limit }) => `at most ${counted(limit, "item")}`,
  items: ({ limit }) => `at most ${counted(limit, "item")}`,
  minProperties: ({ limit }) => `at least ${counted(limit, "field")}`,
  maxProperties: ({ limit }) => `at most ${counted(limit, "field")}`,
  pattern: ({ pattern }) => `text that matches /${String(pattern)}/`,
  format: ({ format }) => `the format ${String(format)}`,
  uniqueItems: () => "no item twice",
  propertyNames: ({ propertyName }) => `another field name than ${preview(propertyName)}`,
  oneOf: ({ passingSchemas }) => (passingSchemas ? "a value that fits exactly one of the alternatives" : ""),
};

function expectation(keyword: string, params: Record<string, unknown>): string {
  if (["type", "enum", "const", "anyOf"].includes(keyword)) return "";
  return EXPECTATIONS[keyword]?.(params) ?? `a value that passes the schema's "${keyword}"`;
}

function describeSlot(slot: Slot): string {
  return [...new Set(slot.shapes.map((shape) => describeShape(shape, slot.shapes.length > 1)))].join(" or ");
}

function describeShape(shape: Shape, isBranch: boolean): string {
  if (shape.values) {
    const values = listed(shape.values.map((value) => preview(value)));
    return shape.values.length === 1 ? values : `one of ${values}`;
  }
  if (isBranch && shape.required.size > 0) {
    const fields = Array.from(shape.required, (name) => {
      const [tag, ...others] = shape.field(name).shapes.flatMap((inner) => inner.values ?? []);
      return tag === undefined || others.length > 0 ? name : `${name}: ${preview(tag)}`;
    });
    return `an object with {${fields.join(", ")}}`;
  }
  const named = shape.types?.map((type) => (type === "null" ? type : `${/^[aeio]/.test(type) ? "an" : "a"} ${type}`));
  return named?.join(" or ") ?? "a value";
}

function listed(names: readonly string[]): string {
  return names.slice(0, MAX_NAMES_LISTED).join(", ") + (names.length > MAX_NAMES_LISTED ? ", …" : "");
}

function formatPath(path: readonly string[]): string {
  const steps = path.map((segment, index) => {
    if (/^\d{1,10}$/.test(segment)) return `[${segment}]`;
    if (!/^[\w$-]{1,80}$/.test(segment)) return `[${preview(segment)}]`;
    return index === 0 ? segment : `.${segment}`;
  });
  return (
    steps.length > MAX_STEPS ? [...steps.slice(0, MAX_STEPS / 2), "…", ...steps.slice(-MAX_STEPS / 2)] : steps
  ).join("");
}
