import { markedLike, writeJson } from "./numerals.js";

export type JsonObject = Record<string, unknown>;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Plain assignment would change the prototype for the key `__proto__`, which JSON may hold. */
export function setOwn(target: JsonObject, key: string, value: unknown): void {
  if (key !== "__proto__") target[key] = value;
  else Object.defineProperty(target, key, { value, enumerable: true, writable: true, configurable: true });
}

export function getOwn(source: unknown, key: string): unknown {
  return typeof source === "object" && source !== null && Object.hasOwn(source, key)
    ? (source as JsonObject)[key]
    : undefined;
}

export function jsonEqual(left: unknown, right: unknown): boolean {
  if (left === right) return true;
  if (Array.isArray(left)) {
    return Array.isArray(right) && left.length === right.length && left.every((item, i) => jsonEqual(item, right[i]));
  }
  if (!isObject(left) || !isObject(right)) return false;
  const keys = Object.keys(left);
  return keys.length === Object.keys(right).length && keys.every((key) => jsonEqual(left[key], getOwn(right, key)));
}

/** A value as a message shows it: JSON, cut short. */
export function preview(value: unknown, maxLength = 80): string {
  const isJson = value !== undefined && typeof value !== "bigint" && typeof value !== "number";
  const text = isJson ? (writeJson(startOf(value, { left: maxLength + 1 })) ?? typeof value) : String(value);
  return text.length > maxLength ? `${text.slice(0, maxLength)}…` : text;
}

/** Each member takes at least a character of JSON, so no more than these can be seen. */
function startOf(value: unknown, room: { left: number }): unknown {
  if (typeof value !== "object" || value === null || "toJSON" in value) return value;
  const start = markedLike(value, Array.isArray(value) ? [] : {}) as JsonObject;
  for (const key of Array.isArray(value) ? value.keys() : Object.keys(value)) {
    const member = (value as JsonObject)[key];
    if (member !== undefined && room.left-- <= 0) break;
    setOwn(start, String(key), startOf(member, room));
  }
  return start;
}

export function pointerSegment(name: string): string {
  return name.replaceAll("~", "~0").replaceAll("/", "~1");
}

export function pointerSegments(pointer: string): string[] {
  return pointer
    .split("/")
    .slice(1)
    .map((segment) => segment.replaceAll("~1", "/").replaceAll("~0", "~"));
}

/** JSON may hold U+2028 and U+2029 as they are, but some line readers, a current Node's among them, end a line there. */
export function escapeSeparators(json: string): string {
  if (!json.includes("\u2028") && !json.includes("\u2029")) return json;
  return json.replace(/[\u2028\u2029]/g, (mark) => `\\u${mark.charCodeAt(0).toString(16)}`);
}

/** What `JSON.stringify` wrote, with U+FFFD for each half of a surrogate pair. Some model APIs refuse a text with one. */
export function wellFormed(json: string): string {
  return json.includes("\\ud")
    ? json.replace(/\\(ud[89a-f]..|.)/g, (escape) => (escape.length > 2 ? "\ufffd" : escape))
    : json;
}
