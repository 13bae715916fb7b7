// Reads arguments as models send them: "5" for 5, an object as JSON text, null for a field left out.
import { isObject, type JsonObject, jsonEqual, setOwn } from "../json.js";
import { isBigInteger, markedLike, readJson } from "../numerals.js";
import { nestsDeeperThan } from "../json-depth.js";
import { isExactNumeral } from "../numbers.js";
import { fits } from "./match.js";
import { type Shape, Slot } from "./shape.js";

const MAX_TEXT_DEPTH = 100;
/** Each text that only looks like JSON costs an exception. A value with more of them was not meant as JSON. */
const MAX_FALSE_STARTS = 1000;
/** A reading that took fewer steps is worked out again, which keeps memory small. */
const WORTH_KEEPING = 2;
const SCALAR = /^[ \t\r\n]*(true|false|null|-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?)[ \t\r\n]*$/;

/**
 * The one lossless reading of each place that its slot does not admit, in a copy. It is the value itself if there is none.
 * The caller validates the outcome.
 */
export function repair(slot: Slot, value: unknown): unknown {
  return new Reader().read(slot, value);
}

/** Text from a flag or a variable, as the value that the slot wants. */
export function readText(slot: Slot, text: string): unknown {
  return repair(slot, text);
}

class Reader {
  // Branches of a recursive union reach the same place again and again.
  readonly #known = new Map<Slot, Map<unknown, unknown>>();
  #falseStarts = 0;
  #reads = 0;

  read(slot: Slot, value: unknown): unknown {
    const { shapes } = slot;
    if (slot === Slot.ANY || value === null) return value;
    if (typeof value === "string") return slot.admits(value) && shapes.length === 1 ? value : this.#ofText(slot, value);
    if (typeof value !== "object") return value;
    const before = this.#reads++;
    if (shapes.length === 1) return this.#within(shapes[0]!, value);
    const known = this.#known.get(slot)?.get(value);
    if (known) return known;
    const reading = this.#choose(slot, value, value);
    if (this.#reads - before > WORTH_KEEPING) {
      if (!this.#known.has(slot)) this.#known.set(slot, new Map());
      this.#known.get(slot)!.set(value, reading);
      this.#reads = before + 1;
    }
    return reading;
  }

  #ofText(slot: Slot, text: string): unknown {
    const parsed = this.#parse(slot, text);
    return parsed === undefined ? text : this.#choose(slot, text, parsed);
  }

  #choose({ shapes }: Slot, value: unknown, parsed: unknown): unknown {
    const readings: [Shape, unknown][] = [];
    for (const shape of shapes) {
      if (shape.admits(value)) readings.push([shape, this.#within(shape, value)]);
      else if (shape.admits(parsed)) readings.push([shape, this.#within(shape, parsed)]);
    }
    // With one branch in question, even a reading that is still wrong helps: the message then names the real fault.
    if (readings.length === 1) return readings[0]![1];
    if (readings.every(([, reading]) => reading === value)) return value;
    const [first, ...others] = readings.filter(([shape, reading]) => fits(shape, reading)).map(([, each]) => each);
    return first !== undefined && others.every((other) => jsonEqual(first, other)) ? first : value;
  }

  #within(shape: Shape, value: unknown): unknown {
    if (typeof value !== "object" || value === null || !shape.admits(value)) return value;
    if (!isObject(value)) {
      const items = value as unknown[];
      let copy: unknown[] | undefined;
      for (let index = 0; index < items.length; index++) {
        const item = this.read(shape.element(index), items[index]);
        if (item !== items[index]) (copy ??= markedLike(items, items.slice()))[index] = item;
      }
      return copy ?? items;
    }
    let copy: JsonObject | undefined;
    for (const name of Object.keys(value)) {
      const [slot, given] = [shape.field(name), value[name]];
      const isLeftOut = given === null && shape.fields.has(name) && !shape.required.has(name) && !slot.admits(null);
      const member = isLeftOut ? undefined : this.read(slot, given);
      if (member === given) continue;
      copy ??= { ...value };
      if (isLeftOut) delete copy[name];
      else setOwn(copy, name, member);
    }
    return copy ?? value;
  }

  /** The JSON in a text, unless it is a string again or a number in it would change. */
  #parse(slot: Slot, text: string): unknown {
    if (SCALAR.test(text)) {
      const parsed: unknown = JSON.parse(text);
      return typeof parsed !== "number" || isExactNumeral(text.trim()) ? parsed : undefined;
    }
    const opening = /^\s*([[{])/.exec(text)?.[1];
    if (!opening || this.#falseStarts > MAX_FALSE_STARTS || nestsDeeperThan(text, MAX_TEXT_DEPTH)) return undefined;
    const kind = opening === "[" ? "array" : "object";
    if (!slot.shapes.some((shape) => !shape.admits(text) && (shape.types?.includes(kind) ?? true))) return undefined;
    try {
      const parsed = readJson(text);
      const outsideStrings = text.replace(/\\./g, "").replace(/"[^"]*"/g, "");
      const numerals = outsideStrings.match(/-?\d[\d.eE+-]{3,}/g) ?? [];
      return numerals.every((numeral) => isExactNumeral(numeral) || isBigInteger(numeral)) ? parsed : undefined;
    } catch {
      this.#falseStarts++;
      return undefined;
    }
  }
}
