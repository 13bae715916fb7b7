import { getOwn, isObject, type JsonObject, setOwn } from "../json.js";
import { markedLike } from "../numerals.js";
import { fits, shapesFor } from "./match.js";
import { type Shape, Slot } from "./shape.js";

/** A copy of a valid value with its defaults in place. Each call gets its own copy of a default. */
export function fillDefaults(slot: Slot, value: unknown): unknown {
  if (typeof value !== "object" || value === null || slot === Slot.ANY) return value;
  const [shape] = shapesFor(slot, value);
  if (!shape) return value;
  if (Array.isArray(value))
    return markedLike(
      value,
      value.map((item, index) => fillDefaults(shape.element(index), item)),
    );
  const filled: JsonObject = { ...value };
  for (const name of Object.keys(filled)) {
    if (typeof filled[name] === "object") setOwn(filled, name, fillDefaults(shape.field(name), filled[name]));
  }
  return addDefaults(shape, filled);
}

/** For models that must send null for whatever they mean to leave out, where taking it at its word could erase data. */
export function withoutOptionalNulls(slot: Slot, value: unknown): unknown {
  const shapes = typeof value === "object" && slot !== Slot.ANY ? slot.shapes.filter((each) => each.admits(value)) : [];
  if (shapes.length === 0 || value === null) return value;
  if (Array.isArray(value)) return value.map((item, index) => withoutOptionalNulls(shapes[0]!.element(index), item));
  const members = Object.entries(value as JsonObject).flatMap(([name, member]) => {
    const listed = shapes.find((shape) => shape.fields.has(name));
    if (member === null && listed && !shapes.some((shape) => shape.required.has(name))) return [];
    return [[name, withoutOptionalNulls((listed ?? shapes[0]!).field(name), member)]];
  });
  return markedLike(value, Object.fromEntries(members));
}

function addDefaults(shape: Shape, target: JsonObject): JsonObject {
  for (const [name, fallback] of shape.defaults) {
    if (getOwn(target, name) !== undefined) continue;
    const copy = typeof fallback === "object" ? fillDefaults(shape.field(name), structuredClone(fallback)) : fallback;
    setOwn(target, name, copy);
  }
  return target;
}

/** What a handler returned, as JSON data that holds only the fields that the schema allows. */
export function project(slot: Slot, returned: unknown): unknown {
  if (typeof returned === "bigint") return fromBigInt(slot, returned);
  if (typeof returned !== "object" || returned === null) return returned;
  if (returned instanceof Date) return fromDate(slot, returned);
  const value: unknown = "toJSON" in returned && typeof returned.toJSON === "function" ? returned.toJSON() : returned;
  if (value instanceof Map || value instanceof Set)
    throw new TypeError("A Map or Set has no JSON form. Return an object or an array.");
  if (typeof value !== "object" || value === null) return value;
  if (slot === Slot.ANY) return withoutBigInts(value);
  const ofKind = slot.shapes.length === 1 ? slot.shapes : slot.shapes.filter((shape) => shape.admits(value));
  // Trying every branch at every level of a tree would take exponential time.
  const likely = ofKind.length > 1 ? ofKind.filter((shape) => mayHold(shape, value)) : ofKind;
  const admitting = likely.length > 0 ? likely : ofKind.slice(0, 1);
  if (admitting.length <= 1) return admitting[0] ? projectOnto(admitting[0], value) : value;
  // The branch that keeps most of the value is the one that was meant.
  const candidates = admitting.map((shape) => ({ shape, kept: projectOnto(shape, value) }));
  const fitting = candidates.filter(({ shape, kept }) => fits(shape, kept));
  const sizeOf = (kept: unknown): number => JSON.stringify(kept).length;
  return fitting.toSorted((a, b) => sizeOf(b.kept) - sizeOf(a.kept))[0]?.kept ?? value;
}

/** A number if that holds every digit and the slot takes one, and else the digits. */
export function fromBigInt(slot: Slot, value: bigint): number | string {
  const number = Number(value);
  return Number.isSafeInteger(number) && (slot === Slot.ANY || slot.admits(number)) ? number : String(value);
}

/** Drivers give a `date` column as a midnight, local or UTC. Any other time of day would be lost. */
function fromDate(slot: Slot, date: Date): string | null {
  const whole = date.toJSON() as string | null;
  if (whole === null || !slot.shapes.some((shape) => shape.keyword("format") === "date")) return whole;
  const local = new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString();
  return [whole, local].find((text) => text.endsWith("T00:00:00.000Z"))?.slice(0, -"T00:00:00.000Z".length) ?? whole;
}

/** A value that no schema describes. It is copied only along the way to a bigint. */
function withoutBigInts(value: object): object {
  let copy: Record<string, unknown> | undefined;
  if (ArrayBuffer.isView(value) || "toJSON" in value) return value;
  for (const [key, member] of Object.entries(value) as [string, unknown][]) {
    const plain =
      typeof member === "bigint"
        ? fromBigInt(Slot.ANY, member)
        : isObject(member) || Array.isArray(member)
          ? withoutBigInts(member)
          : member;
    if (!Object.is(plain, member))
      setOwn((copy ??= Object.assign(Array.isArray(value) ? [] : {}, value) as JsonObject), key, plain);
  }
  return copy ?? value;
}

function mayHold(shape: Shape, value: object): boolean {
  return [...shape.required].every((name) => {
    const [member, slot] = [(value as JsonObject)[name], shape.field(name)];
    return member === undefined ? slot.default !== undefined : typeof member === "object" || slot.admits(member);
  });
}

function projectOnto(shape: Shape, value: object): unknown {
  if (Array.isArray(value)) return value.map((item, index) => project(shape.element(index), item));
  const source = value as JsonObject;
  const kept: JsonObject = {};
  for (const name of Object.keys(source)) {
    const slot = shape.field(name);
    if (source[name] !== undefined && slot.shapes.length > 0) setOwn(kept, name, project(slot, source[name]));
  }
  // A database row often offers its columns as getters on its class.
  if (Object.getPrototypeOf(source) !== Object.prototype) {
    for (const [name, slot] of shape.fields) {
      const inherited = Object.hasOwn(source, name) || name in Object.prototype ? undefined : source[name];
      if (inherited !== undefined) kept[name] = project(slot, inherited);
    }
  }
  return addDefaults(shape, kept);
}
