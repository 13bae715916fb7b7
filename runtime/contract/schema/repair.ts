// Reads arguments as models send them: "5" for 5, an object as JSON text, null for a field left out.
import { isObject, type JsonObject, jsonEqual, pointerSegments, setOwn } from "../json.js";
import { isBigInteger, markedLike, readJson } from "../numerals.js";
import { nestsDeeperThan } from "../json-depth.js";
import { isExactNumeral } from "../numbers.js";
import { fits } from "./match.js";
import type { Shape, Slot } from "./shape.js";
import type { Violation } from "./types.js";

const MAX_TEXT_DEPTH = 100;

/** The places where the validator found fault. Nothing outside them is touched. */
type Faults = Map<string, Faults> | "anywhere";

/** The one lossless reading of each faulty place. The caller validates the outcome. */
export function repair(slot: Slot, value: unknown, violations: readonly Violation[]): unknown {
  const faults: Faults = new Map();
  for (const { instancePath } of violations) {
    let level = faults;
    for (const segment of pointerSegments(instancePath)) {
      if (!level.has(segment)) level.set(segment, new Map());
      level = level.get(segment) as Map<string, Faults>;
    }
  }
  return new Reader().read(slot, value, faults);
}

/** Text from a flag or a variable, as the value that the slot wants. */
export function readText(slot: Slot, text: string): unknown {
  return new Reader().read(slot, text, "anywhere");
}

class Reader {
  // Branches of a recursive union reach the same place again and again.
  readonly #known = new Map<unknown, Map<Slot, unknown>>();

  read(slot: Slot, value: unknown, faults: Faults): unknown {
    if (typeof value !== "object" || value === null) return this.#choose(slot, value, faults);
    const bySlot = this.#known.get(value) ?? new Map<Slot, unknown>();
    this.#known.set(value, bySlot);
    if (!bySlot.has(slot)) bySlot.set(slot, this.#choose(slot, value, faults));
    return bySlot.get(slot);
  }

  #choose(slot: Slot, value: unknown, faults: Faults): unknown {
    const readings = slot.shapes.map((shape) => ({ shape, value: this.#readAs(shape, value, faults) }));
    const admitted = readings.filter((reading) => reading.shape.admits(reading.value));
    const fitting = admitted.filter((reading) => fits(reading.shape, reading.value));
    // With one branch in question, even a reading that is still wrong helps: the message then names the real fault.
    const [first, ...others] = (admitted.length === 1 ? admitted : fitting).map((reading) => reading.value);
    return first !== undefined && others.every((other) => jsonEqual(first, other)) ? first : value;
  }

  #readAs(shape: Shape, value: unknown, faults: Faults): unknown {
    if (typeof value === "string") {
      const parsed = shape.admits(value) ? undefined : parseLosslessly(value);
      return parsed === undefined || !shape.admits(parsed) ? value : this.#readAs(shape, parsed, "anywhere");
    }
    if (!shape.admits(value)) return value;
    const within = (key: string): Faults | undefined => (faults === "anywhere" ? faults : faults.get(key));
    if (Array.isArray(value)) {
      const items = value.map((item, index) => {
        const inner = within(String(index));
        return inner ? this.read(shape.element(index), item, inner) : item;
      });
      return markedLike(value, items);
    }
    if (!isObject(value)) return value;
    const repaired = markedLike<JsonObject>(value, {});
    for (const [name, member] of Object.entries(value)) {
      const inner = within(name);
      const isLeftOut = member === null && shape.fields.has(name) && !shape.required.has(name);
      if (inner && isLeftOut && !shape.field(name).admits(null)) continue;
      setOwn(repaired, name, inner ? this.read(shape.field(name), member, inner) : member);
    }
    return repaired;
  }
}

/** The JSON in a text, unless it is a string again or a number in it would change. */
function parseLosslessly(text: string): unknown {
  if (nestsDeeperThan(text, MAX_TEXT_DEPTH)) return undefined;
  let parsed: unknown;
  try {
    parsed = /^\s*[[{]/.test(text) ? readJson(text) : JSON.parse(text);
  } catch {
    return undefined;
  }
  const outsideStrings = text.replace(/\\./g, "").replace(/"[^"]*"/g, "");
  const numerals = outsideStrings.match(/-?\d[\d.eE+-]*/g) ?? [];
  const isKept = (numeral: string): boolean =>
    isExactNumeral(numeral) || (typeof parsed === "object" && isBigInteger(numeral));
  return typeof parsed !== "string" && numerals.every(isKept) ? parsed : undefined;
}
