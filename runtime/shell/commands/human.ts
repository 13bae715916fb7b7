// Data for people: a list as a table, and an object as key and value lines.
import { isObject, type JsonObject } from "../../contract/json.js";
import { shapesFor } from "../../contract/schema/match.js";
import { Slot } from "../../contract/schema/shape.js";

/** Columns and lines come as the spec lists the fields, whatever order the handler built them in. */
export function inSpecOrder(slot: Slot, value: unknown): unknown {
  const [shape] = typeof value === "object" && value !== null && slot !== Slot.ANY ? shapesFor(slot, value) : [];
  if (!shape) return value;
  if (Array.isArray(value)) return value.map((item, index) => inSpecOrder(shape.element(index), item));
  const names = new Set([...shape.fields.keys(), ...Object.keys(value as JsonObject)]);
  const present = [...names].filter((name) => Object.hasOwn(value as JsonObject, name));
  return Object.fromEntries(present.map((name) => [name, inSpecOrder(shape.field(name), (value as JsonObject)[name])]));
}

export function forPeople(value: unknown): string {
  if (Array.isArray(value)) return value.length === 0 ? "(none)" : list(value);
  if (!isObject(value)) return value === null || value === undefined ? "" : inline(value);
  const entries = Object.entries(value);
  // An object that only wraps a table says nothing more than the table.
  if (entries.length === 1 && isTable(entries[0]![1])) return forPeople(entries[0]![1]);
  const width = Math.max(0, ...entries.filter(([, member]) => isShort(member)).map(([key]) => widthOf(key)));
  const lines = entries.map(([key, member]) =>
    isShort(member)
      ? `${padded(`${key}:`, width + 1)} ${inline(member)}`
      : `${key}:\n${forPeople(member).replace(/^(?=.)/gm, "  ")}`,
  );
  return lines.map((line) => line.trimEnd()).join("\n");
}

function list(items: readonly unknown[]): string {
  if (!isTable(items)) return items.map(inline).join("\n");
  const columns = [...new Set(items.flatMap((row) => Object.keys(row)))];
  const rows = [
    columns.map((name) => name.toUpperCase()),
    ...items.map((row) => columns.map((name) => inline(row[name]).replace(/\s*\n\s*/g, " "))),
  ];
  const widths = columns.map((_, index) => rows.reduce((widest, row) => Math.max(widest, widthOf(row[index]!)), 0));
  return rows
    .map((row) =>
      row
        .map((cell, index) => padded(cell, widths[index]!))
        .join("  ")
        .trimEnd(),
    )
    .join("\n");
}

function isTable(value: unknown): value is JsonObject[] {
  return Array.isArray(value) && value.length > 0 && value.every(isObject);
}

function isShort(value: unknown): boolean {
  return !isTable(value) && !(isObject(value) && Object.keys(value).length > 0) && !inline(value).includes("\n");
}

function inline(value: unknown): string {
  if (value === undefined || value === null) return "";
  if (typeof value === "string") return value;
  return Array.isArray(value) && value.every((item) => typeof item !== "object")
    ? value.join(", ")
    : JSON.stringify(value);
}

function padded(text: string, width: number): string {
  return text + " ".repeat(Math.max(0, width - widthOf(text)));
}

/** East Asian characters and emoji take two cells, and combining marks none. */
function widthOf(text: string): number {
  return text
    .replace(/\p{M}/gu, "")
    .replace(/[\p{Emoji_Presentation}\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}]/gu, "ww").length;
}
