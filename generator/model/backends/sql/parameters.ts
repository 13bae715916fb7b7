// Whether an argument or a setting can be what the database wants in its place.
import { didYouMean, type EngineName, type Shape, type Slot, type SqlParameter } from "toolwright/internal/compiler";
import type { SqlType } from "../../../sql/description.js";

const NUMBERS = ["integer", "number"];
const SCALARS = ["string", "boolean", ...NUMBERS];
/** The JSON types that each form takes. Any other form takes a string. */
const TAKEN: Partial<Record<SqlType["form"], readonly string[]>> = {
  boolean: ["boolean"],
  integer: NUMBERS,
  float: NUMBERS,
  bigint: [...NUMBERS, "string"],
  decimal: [...NUMBERS, "string"],
  interval: [...NUMBERS, "string"],
  text: SCALARS,
  array: ["array"],
};

/** How a string is to be bound. PostgreSQL says at run time what it wants, and SQLite does not. */
export function bindingOf({ shapes }: Slot, type: SqlType | null | undefined, engine: EngineName): SqlParameter["as"] {
  const strings = shapes.filter(({ types }) => types?.includes("string") ?? true);
  if (strings.length === 0) return undefined;
  const isEncoded = strings.every((shape) => shape.keyword("contentEncoding") === "base64");
  if (engine === "sqlite" && (type ? type.form === "bytes" : isEncoded)) return "bytes";
  const isOnlyString = shapes.every(
    (shape) => (shape.types ?? shape.values) && typesIn(shape).every((each) => each === "string"),
  );
  const mayBeJson = type ? type.form === "json" : engine === "postgres";
  return mayBeJson && !isOnlyString ? "json" : undefined;
}

/** As the end of a sentence that starts with the placeholder. */
export function misfitOf(slot: Slot, type: SqlType, engine: EngineName, placeholder: string): string | undefined {
  if (type.form === "json" || type.form === "any") return undefined;
  for (const shape of slot.shapes) {
    const wrong = typesIn(shape).find((each) => !takes(type, each, shape, engine));
    if (wrong) {
      const asList =
        engine === "postgres" ? `= any(${placeholder})` : `in (select value from json_each(${placeholder}))`;
      const advice = wrong === "array" ? ` To match any of a list, write ${asList}.` : "";
      return `is ${/^[aio]/.test(wrong) ? "an" : "a"} ${wrong}, but the database wants ${type.name} here.${advice}`;
    }
    if (type.form === "array" && shape.types?.includes("array")) {
      const items = shape.element(0);
      const isNested = items.shapes.some(({ types }) => types?.includes("array"));
      const inner = misfitOf(items, isNested ? type : type.of, engine, placeholder);
      if (inner) return `has an item that ${inner}`;
    }
    const labels = type.form === "enum" ? type.labels : undefined;
    const stray = labels && shape.values?.find((value) => typeof value === "string" && !labels.includes(value));
    if (typeof stray === "string") return `may be "${stray}", which ${type.name} lacks.${didYouMean(stray, labels!)}`;
  }
  return undefined;
}

/** None if it may be anything. */
export function typesIn({ types, values }: Shape): string[] {
  const typeOf = (value: unknown): string =>
    value === null ? "null" : Array.isArray(value) ? "array" : Number.isInteger(value) ? "integer" : typeof value;
  return (values?.map(typeOf) ?? types ?? []).filter((type) => type !== "null");
}

function takes({ form }: SqlType, given: string, shape: Shape, engine: EngineName): boolean {
  if ((TAKEN[form] ?? ["string"]).includes(given)) return true;
  // A pattern may allow only digits.
  if (given === "string") return form !== "array" && shape.keyword("pattern") !== undefined;
  // SQLite has no booleans of its own.
  return engine === "sqlite" && /^(boolean|integer)$/.test(form) && /^(boolean|integer)$/.test(given);
}
