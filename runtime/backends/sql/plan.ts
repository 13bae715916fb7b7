// What the compiler makes of a tool's `sql`.
import type { Placeholder } from "../../contract/definition.js";

/** `as` says that a string stands for bytes in base64, or is a JSON value and not JSON's text. */
export type SqlParameter = Placeholder & { as?: "bytes" | "json" };

/** What the tool's output takes a column for. */
export type ColumnType = "integer" | "number" | "boolean" | "string" | "json";

export interface SqlPlan {
  database: string;
  /** With the database's own marks for parameters. */
  statements: readonly { text: string; parameters: readonly SqlParameter[] }[];
  returns: "rows" | "row" | "count";
  maxRows?: number;
  /** Only those whose values may come in another form. */
  columns?: readonly (readonly [name: string, type: ColumnType])[];
}
