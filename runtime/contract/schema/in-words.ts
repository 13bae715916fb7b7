// A schema's type and limits as the docs and the command line's help show them.
import { counted } from "../counted.js";
import type { Shape, Slot } from "./shape.js";
import { PATH_KEYWORD } from "./types.js";

const LIMITS: [keyword: string, inWords: (value: string) => string][] = [
  ["minimum", (value) => `at least ${value}`],
  ["exclusiveMinimum", (value) => `more than ${value}`],
  ["maximum", (value) => `at most ${value}`],
  ["exclusiveMaximum", (value) => `less than ${value}`],
  ["multipleOf", (value) => `a multiple of ${value}`],
  ["minLength", (value) => `at least ${counted(value, "character")}`],
  ["maxLength", (value) => `at most ${counted(value, "character")}`],
  ["minItems", (value) => `at least ${counted(value, "item")}`],
  ["maxItems", (value) => `at most ${counted(value, "item")}`],
  ["uniqueItems", (value) => (value === "true" ? "no item twice" : "")],
  ["format", (value) => `format ${value}`],
  ["pattern", (value) => (value.includes("`") ? `matches ${value}` : `matches \`${value}\``)],
  [PATH_KEYWORD, (value) => `a workspace path to ${value}`],
  ["deprecated", (value) => (value === "true" ? "deprecated" : "")],
];

export function limitsOf(slot: Slot): string[] {
  const limits = new Set<string>();
  const add = (inner: Slot, lead: string): void => {
    for (const shape of inner.shapes) {
      for (const [keyword, inWords] of LIMITS) {
        const value = shape.keyword(keyword) as string | number | boolean | undefined;
        const words = value !== undefined && inWords(String(value));
        if (words) limits.add(lead + words);
      }
    }
  };
  add(slot, "");
  for (const shape of slot.shapes) if (isArray(shape)) add(shape.element(Infinity), "each ");
  return [...limits];
}

export function isArray(shape: Shape): boolean {
  return shape.types?.includes("array") === true;
}

export function typeName(slot: Slot, depth = 0): string {
  const names = new Set<string>();
  for (const shape of slot.shapes) for (const name of namesOf(shape, depth)) names.add(name);
  return [...names].join(" | ") || "never";
}

function namesOf(shape: Shape, depth: number): string[] {
  const reference = shape.keyword("$ref");
  if (shape.values) return shape.values.map((value) => JSON.stringify(value));
  if (typeof reference === "string" && (depth > 0 || shape.fields.size > 0)) return [reference.replace("#/$defs/", "")];
  return (shape.types ?? ["any"]).map((type) => {
    if (type !== "array" || shape.keyword("prefixItems")) return type;
    const item = typeName(shape.element(0), depth + 1);
    return item.includes(" | ") ? `(${item})[]` : `${item}[]`;
  });
}
