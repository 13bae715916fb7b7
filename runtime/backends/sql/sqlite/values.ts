// SQLite holds five kinds of value, and a column's declared type says what they stand for.
import { parseStoredJson } from "../json.js";

export type SqliteForm = "boolean" | "integer" | "bigint" | "float" | "decimal" | "text" | "bytes" | "json" | "any";

/** The first that matches counts. From INT on, these are SQLite's own rules of affinity. */
const FORMS: [declared: RegExp, form: SqliteForm][] = [
  [/^BOOL/i, "boolean"],
  [/^JSON/i, "json"],
  [/BIG ?INT|^INT8$/i, "bigint"],
  [/^(DECIMAL|NUMERIC)/i, "decimal"],
  [/^(ANY)?$/i, "any"],
  [/^(INTERVAL|POINT)/i, "text"],
  [/INT/i, "integer"],
  [/CHAR|CLOB|TEXT/i, "text"],
  [/BLOB|BINARY|BYTEA/i, "bytes"],
  [/REAL|FLOA|DOUB/i, "float"],
];

/** An expression has no declared type. */
export function sqliteFormOf(declared: string | null): SqliteForm {
  return FORMS.find(([pattern]) => pattern.test(declared ?? ""))?.[1] ?? "text";
}

/** A table that is not STRICT may hold any value in any column, and such a value keeps its own form. */
export function decode(value: unknown, form: SqliteForm): unknown {
  if (typeof value === "string") {
    if (form === "bytes") return Buffer.from(value).toString("base64");
    const parsed = form === "json" ? parseStoredJson(value) : undefined;
    return parsed === undefined ? value : parsed;
  }
  if (value instanceof Buffer) return value.toString("base64");
  if (typeof value !== "bigint" && typeof value !== "number") return null;
  if (form === "boolean" && (value === 0n || value === 1n)) return value === 1n;
  const fits = typeof value === "bigint" ? Number.isSafeInteger(Number(value)) : Number.isFinite(value);
  return !fits || form === "bigint" || form === "decimal" || form === "text" ? String(value) : Number(value);
}
