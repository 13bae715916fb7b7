// What can be told of an expression in a result: only of a literal, a column, or one call with nothing around it.
import { type SqliteForm, sqliteFormOf } from "toolwright/internal/compiler";
import type { Column } from "../description.js";
import { type Part, splitAtCommas, tokenOf, wordOf } from "./clauses.js";
import type { TypeOfName } from "./named-columns.js";

export type Guess = [form: SqliteForm, isNull: Column["isNull"]];

export interface Surroundings {
  typeOf: TypeOfName;
  /** An aggregate then has a row, and may or may not have a value. */
  isGrouped: boolean;
}

export const UNKNOWN: Guess = ["any", "unknown"];
const FUNCTIONS: [name: RegExp, guess: Guess][] = [
  [/^(count|exists|row_number|rank|dense_rank)$/, ["integer", "never"]],
  [/^(length|instr|unixepoch|json_array_length)$/, ["integer", "unknown"]],
  [/^(total|round)$/, ["float", "unknown"]],
  [
    /^(lower|upper|[lr]?trim|printf|format|hex|date|time|datetime|strftime|group_concat|string_agg)$/,
    ["text", "unknown"],
  ],
  [/^json_(object|array|group_array|group_object)$/, ["json", "never"]],
];

export function withoutAlias(item: readonly Part[]): readonly Part[] {
  if (wordOf(item.at(-2)) === "as") return item.slice(0, -2);
  const isAlias =
    /^(word|name)$/.test(tokenOf(item.at(-1))?.kind ?? "") && !/^(isnull|notnull)$/.test(wordOf(item.at(-1)));
  return isAlias && Array.isArray(item.at(-2)) ? item.slice(0, -1) : item;
}

export function guess(expression: readonly Part[], around: Surroundings): Guess {
  const [first, inner, ...rest] = expression;
  const lone = inner === undefined ? tokenOf(first) : undefined;
  if (lone?.kind === "string") return [lone.text.startsWith("'") ? "text" : "bytes", "never"];
  if (lone?.kind === "number") return [/^\d+$/.test(lone.text) ? "integer" : "float", "never"];
  if (lone || (expression.length === 3 && wordOf(inner) === "."))
    return [around.typeOf(expression.at(-1))?.form ?? "any", "unknown"];
  const suffix = rest.map((part) => (Array.isArray(part) ? "()" : wordOf(part))).join(" ");
  if (!Array.isArray(inner) || !/^(filter \(\) ?)?(over \S+)?$/.test(suffix)) return UNKNOWN;
  const name = wordOf(first);
  if (name === "cast") {
    const as = inner.findLastIndex((part) => wordOf(part) === "as");
    const type = inner
      .slice(as + 1)
      .map(wordOf)
      .join(" ");
    // A cast to any other type makes a number.
    const form = /INT|CHAR|CLOB|TEXT|BLOB|REAL|FLOA|DOUB/i.test(type) ? sqliteFormOf(type) : "any";
    return [form, guess(inner.slice(0, as), around)[1] === "never" ? "never" : "unknown"];
  }
  const args = splitAtCommas(inner).map((each) => guess(each, around));
  const forms = args.map(([form]) => form);
  if (name === "coalesce" || name === "ifnull")
    return [commonForm(forms), args.some(([, isNull]) => isNull === "never") ? "never" : "unknown"];
  const isNull = around.isGrouped || args.length > 1 || suffix.includes("over") ? "unknown" : "sometimes";
  if (name === "min" || name === "max") return [commonForm(forms), isNull];
  if (name === "sum" && /^(integer|bigint|decimal)$/.test(forms[0]!)) return [forms[0]!, isNull];
  if (name === "sum" || name === "avg") return ["float", isNull];
  return FUNCTIONS.find(([pattern]) => pattern.test(name))?.[1] ?? UNKNOWN;
}

function commonForm(forms: readonly SqliteForm[]): SqliteForm {
  const [only, ...others] = new Set(forms);
  if (others.length === 0) return only!;
  const [wider, ...more] = [only!, ...others].filter((form) => form !== "integer");
  return more.length === 0 && /^(float|bigint|decimal)$/.test(wider!) ? wider! : "any";
}
