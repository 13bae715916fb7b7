// The keywords that limit one value, and need no look inside it.
import { compilePattern, type SchemaObject } from "toolwright/internal/compiler";
import { type Alternative, isNumeric, type Kind } from "./alternatives.js";

const SIZES: Partial<Record<Kind, [least: string, most: string]>> = {
  string: ["minLength", "maxLength"],
  array: ["minItems", "maxItems"],
  object: ["minProperties", "maxProperties"],
};

/** The keywords of `wide` that some value of the alternative may break. */
export function brokenBounds(narrow: Alternative, wide: SchemaObject): string[] {
  const { kind, nodes, literal } = narrow;
  const value = literal?.value;
  const stated = (keyword: string): number[] =>
    nodes.map((node) => node[keyword]).filter((bound) => typeof bound === "number");
  const isStated = (keyword: string): boolean => nodes.some((node) => node[keyword] === wide[keyword]);
  const proofs: Record<string, (bound: never) => boolean> = {};
  const sizes = SIZES[kind];
  if (sizes) {
    const [least, most] = sizes;
    const exact = typeof value === "string" ? [Array.from(value).length] : [];
    proofs[least] = (bound: number) => Math.max(0, ...exact, ...stated(least)) >= bound;
    proofs[most] = (bound: number) => Math.min(...exact, ...stated(most)) <= bound;
  }
  if (kind === "array") proofs.uniqueItems = (isAsked: boolean) => !isAsked || isStated("uniqueItems");
  if (kind === "string")
    proofs.pattern = (source: string) =>
      isStated("pattern") || (typeof value === "string" && compilePattern(source).test(value));
  if (kind === "string" || isNumeric(kind)) proofs.format = () => isStated("format");
  if (isNumeric(kind)) {
    const exact = typeof value === "number" ? [value] : [];
    // With the signs turned, an upper bound is a lower one.
    for (const [closed, open, sign] of [
      ["minimum", "exclusiveMinimum", 1],
      ["maximum", "exclusiveMaximum", -1],
    ] as const) {
      const above = Math.max(...stated(open).map((bound) => bound * sign));
      const from = Math.max(...[...exact, ...stated(closed)].map((bound) => bound * sign));
      const lowest = kind === "integer" ? Math.max(Math.ceil(from), Math.floor(above) + 1) : from;
      proofs[closed] = (bound: number) => lowest >= bound * sign || above >= bound * sign;
      proofs[open] = (bound: number) => lowest > bound * sign || above >= bound * sign;
    }
    const steps = [...exact, ...stated("multipleOf"), ...(kind === "integer" ? [1] : [])];
    // Fractions divide inexactly, so only whole steps prove anything.
    proofs.multipleOf = (step: number) =>
      isStated("multipleOf") || (Number.isInteger(step) && steps.some((own) => own % step === 0));
  }
  return Object.entries(proofs).flatMap(([keyword, isKept]) =>
    keyword in wide && !isKept(wide[keyword] as never) ? keyword : [],
  );
}
