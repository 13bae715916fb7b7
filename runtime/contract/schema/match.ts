// Picks the branch of a union that a value belongs to.
import { getOwn, isObject } from "../json.js";
import { countCharacters } from "./checks.js";
import type { Shape, Slot } from "./shape.js";
import { compilePattern, type SchemaObject } from "./types.js";

/** Branches differ near their top. Looking no deeper keeps recursive unions linear. */
export const LOOKAHEAD = 3;

/** Whether the value keeps the shape's common constraints. */
export function fits(shape: Shape, value: unknown, depth = LOOKAHEAD): boolean {
  if (!shape.admits(value) || !shape.nodes.every((node) => keepsBounds(node, value))) return false;
  if (depth === 0) return true;
  const fitsSlot = (slot: Slot, member: unknown): boolean =>
    slot.shapes.some((inner) => fits(inner, member, depth - 1));
  if (Array.isArray(value)) return value.every((item, index) => fitsSlot(shape.element(index), item));
  if (!isObject(value)) return true;
  for (const name of shape.required) if (getOwn(value, name) === undefined) return false;
  return Object.keys(value).every((name) => fitsSlot(shape.field(name), value[name]));
}

/** The shapes that a valid value may belong to. */
export function shapesFor(slot: Slot, value: unknown): readonly Shape[] {
  const { shapes } = slot;
  if (shapes.length <= 1) return shapes;
  const admitting = shapes.filter((shape) => shape.admits(value));
  if (admitting.length <= 1) return admitting;
  const fitting = admitting.filter((shape) => fits(shape, value));
  return fitting.length > 0 ? fitting : admitting;
}

/** The one shape that an invalid value was most likely meant for, judged by its type, its tags and its field names. */
export function intendedShape(slot: Slot, value: unknown): Shape | undefined {
  if (slot.shapes.length === 1) return slot.shapes[0];
  const admitting = slot.shapes.filter((shape) => shape.admits(value));
  if (admitting.length <= 1 || !isObject(value)) return admitting.length === 1 ? admitting[0] : undefined;
  const scores = admitting.map((shape) => resemblance(shape, value));
  const best = Math.max(...scores);
  const closest = admitting.filter((_, index) => scores[index] === best);
  // Of several that it could be as well, any one names the fault better than a list of them all.
  const couldBe = ({ required }: Shape): boolean =>
    best > 0 && [...required].every((name) => Object.hasOwn(value, name));
  return closest.length === 1 ? closest[0] : closest.find(couldBe);
}

function resemblance(shape: Shape, value: Record<string, unknown>): number {
  const TAG_WEIGHT = 1000;
  let score = 0;
  for (const [name, slot] of shape.fields) {
    if (!Object.hasOwn(value, name)) continue;
    const isTag = slot.shapes.length === 1 && slot.shapes[0]!.values?.length === 1;
    score += isTag ? (slot.admits(value[name]) ? TAG_WEIGHT : 0) : 1;
  }
  return score;
}

export function keepsBounds(node: SchemaObject, value: unknown): boolean {
  if (typeof value === "number") {
    const isExcluded = value <= Number(node.exclusiveMinimum) || value >= Number(node.exclusiveMaximum);
    return !isExcluded && isWithin(value, node.minimum, node.maximum);
  }
  if (typeof value === "string") {
    if (typeof node.pattern === "string" && !compilePattern(node.pattern).test(value)) return false;
    const isBounded = node.minLength !== undefined || node.maxLength !== undefined;
    return !isBounded || isWithin(countCharacters(value), node.minLength, node.maxLength);
  }
  return !Array.isArray(value) || isWithin(value.length, node.minItems, node.maxItems);
}

/** An absent bound becomes NaN, which no comparison passes. */
function isWithin(size: number, least: unknown, most: unknown): boolean {
  return !(size < Number(least) || size > Number(most));
}
