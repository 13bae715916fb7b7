// Digits that stand for an integer, in a value that has a schema.
import { isObject, type JsonObject, setOwn } from "../json.js";
import { isBigInteger, isNumeral, readJson, writeJson } from "../numerals.js";
import { Slot } from "./shape.js";
import type { Validator } from "./types.js";

type Replace = (digits: string) => unknown;

/**
 * A copy in which each big integer that is meant as a number is replaced: where the schema takes no such string, or
 * takes both and a number was sent. It is the value itself if there is none.
 */
export function mapBigIntegers(slot: Slot, value: unknown, replace: Replace): unknown {
  return mapWithin([slot], value, false, replace);
}

/** All branches count, since a value with digits for a number may fit none of them. */
function mapWithin(slots: readonly Slot[], value: unknown, wasNumber: boolean, replace: Replace): unknown {
  if (typeof value === "string") {
    const admits = (each: unknown): boolean => slots.some((slot) => slot.admits(each));
    return isBigInteger(value) && admits(Number(value)) && (wasNumber || !admits(value)) ? replace(value) : value;
  }
  if (!isObject(value) && !Array.isArray(value)) return value;
  const shapes = slots.flatMap((slot) => slot.shapes).filter((shape) => shape.admits(value));
  let copy: JsonObject | undefined;
  for (const place of Array.isArray(value) ? value.keys() : Object.keys(value)) {
    const member = (value as JsonObject)[place];
    if (typeof member !== "object" && !isBigInteger(member)) continue;
    const key = String(place);
    const inner = new Set(
      shapes.map((shape) => (Array.isArray(value) ? shape.element(Number(key)) : shape.field(key))),
    );
    // An open branch that does not name a field says nothing against one that does.
    if (inner.size > 1) inner.delete(Slot.ANY);
    const mapped = mapWithin([...inner], member, isNumeral(value, key), replace);
    if (mapped !== member)
      setOwn((copy ??= Object.assign(Array.isArray(value) ? [] : {}, value) as JsonObject), key, mapped);
  }
  return copy ?? value;
}

/**
 * For a value that the validator has refused: the same with its big integers marked, if it is valid with them as
 * numbers. Otherwise `validate.errors` says why not.
 */
export function withNumerals(slot: Slot, value: unknown, validate: Validator): unknown {
  if (!holdsBigInteger(value)) return undefined;
  const found = new Set<string>();
  const exact = mapBigIntegers(slot, value, (digits) => found.add(digits) && BigInt(digits));
  if (found.size === 0) return undefined;
  const doubles = standIns(found);
  return validate(mapBigIntegers(slot, value, (digits) => doubles.get(digits)))
    ? readJson(writeJson(exact))
    : undefined;
}

function holdsBigInteger(value: unknown): boolean {
  if (typeof value !== "object" || value === null) return isBigInteger(value);
  return (Array.isArray(value) ? value : Object.values(value)).some(holdsBigInteger);
}

/** A double for each, no nearer to zero, so that a `maximum` holds, and all different, so that `uniqueItems` does. */
function standIns(found: ReadonlySet<string>): Map<string, number> {
  const size = (digits: string): bigint => BigInt(digits.replace("-", ""));
  const bits = new BigUint64Array(1);
  const double = new Float64Array(bits.buffer);
  const doubles = new Map<string, number>();
  let last = 0;
  for (const digits of [...found].toSorted((a, b) => Number(size(a) - size(b)))) {
    double[0] = Math.max(Number(size(digits)), last);
    if (double[0] === last || BigInt(double[0]) < size(digits)) bits[0]!++;
    last = double[0];
    doubles.set(digits, digits.startsWith("-") ? -last : last);
  }
  return doubles;
}
