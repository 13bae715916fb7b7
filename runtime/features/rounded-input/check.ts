import { ToolError } from "../../contract/errors.js";
import { shapesFor } from "../../contract/schema/match.js";
import { Slot } from "../../contract/schema/shape.js";
import type { Schema } from "../../contract/schema/types.js";

export function refuseUnsafeIntegers(schema: Schema, input: unknown): void {
  check(Slot.of(schema), input, []);
}

/** A `number` is no more exact than that anyway. */
function check(slot: Slot, value: unknown, path: readonly string[]): void {
  if (typeof value === "number" && !Number.isSafeInteger(value) && !slot.admits(0.5)) {
    if (!slot.shapes.some(({ types }) => types?.includes("integer"))) return;
    const message = `"${path.join(".")}" is over ${Number.MAX_SAFE_INTEGER}, and may have been rounded on its way here. Send its digits as a string.`;
    throw new ToolError(message, { code: "invalid-arguments" });
  }
  const [shape] = typeof value === "object" && value !== null && slot !== Slot.ANY ? shapesFor(slot, value) : [];
  for (const [key, member] of shape ? Object.entries(value as object) : [])
    check(Array.isArray(value) ? shape!.element(Number(key)) : shape!.field(key), member, [...path, key]);
}
