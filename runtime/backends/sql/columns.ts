// Gives a column's values the form that the tool's output has for it, where that loses nothing.
import { ToolError } from "../../contract/errors.js";
import { getOwn, type JsonObject, preview, setOwn } from "../../contract/json.js";
import { isExactNumeral } from "../../contract/numbers.js";
import { parseStoredJson } from "./json.js";
import { isBigInteger } from "../../contract/numerals.js";
import type { ColumnType, SqlPlan } from "./plan.js";

const NUMERAL = /^-?\d+(\.\d+)?(e[+-]?\d+)?$/;

/** Each gives undefined for a value that has no such form. */
const CONVERSIONS: Record<ColumnType, (value: unknown) => unknown> = {
  // The pipeline writes the digits of a big one as a number.
  integer: (value) => (isBigInteger(value) ? value : Number.isInteger(asNumber(value)) ? asNumber(value) : undefined),
  number: asNumber,
  boolean: (value) => (typeof value === "boolean" ? value : value === 0 || value === 1 ? value === 1 : undefined),
  string: (value) => (typeof value === "string" ? value : typeof value === "number" ? String(value) : undefined),
  json: (value) => (typeof value === "string" ? parseStoredJson(value) : value),
};

export function convertColumns(rows: readonly JsonObject[], columns: NonNullable<SqlPlan["columns"]>): void {
  for (const [name, type] of columns) {
    const convert = CONVERSIONS[type];
    for (const row of rows) {
      const value = getOwn(row, name);
      if (value === null || value === undefined) continue;
      const converted = convert(value);
      if (converted === undefined) {
        const message = `The column "${name}" holds ${preview(value, 60)}, which is no exact ${type} in JSON. Nothing was changed. The tool's query needs to cast it to text.`;
        throw new ToolError(message, { code: "bad-column" });
      }
      if (converted !== value) setOwn(row, name, converted);
    }
  }
}

function asNumber(value: unknown): number | undefined {
  if (typeof value === "number") return value;
  return typeof value === "string" && NUMERAL.test(value) && isExactNumeral(value) ? Number(value) : undefined;
}
