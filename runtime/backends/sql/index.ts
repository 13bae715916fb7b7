// The `sql:` backend.
import { ToolError } from "../../contract/errors.js";
import { valueOf, type Values } from "../../contract/placeholders.js";
import type { Backend } from "../backend.js";
import { convertColumns } from "./columns.js";
import { bytesOf, JsonString, type Outcome, RUN, type Runner } from "./engine.js";
import type { SqlParameter, SqlPlan } from "./plan.js";

const DEFAULT_MAX_ROWS = 1000;

export const sql: Backend<SqlPlan> = ({ database, statements, returns, maxRows = DEFAULT_MAX_ROWS, columns = [] }) => {
  const limit = { rows: maxRows, row: 1, count: 0 }[returns];
  const accept = ({ rows, count, isCut }: Outcome): unknown => {
    if (returns === "count") return { count };
    if (returns === "row" && isCut)
      throw new ToolError("Several rows match, where one was expected. Nothing was changed.", { code: "several-rows" });
    if (returns === "row" && rows.length === 0) throw new ToolError("No row matches.", { code: "not-found" });
    convertColumns(rows, columns);
    return returns === "row" ? rows[0] : isCut ? { rows, truncated: true } : { rows };
  };
  return (input, { config, principal, databases }) => {
    const values = { input, config, principal };
    const bound = statements.map(({ text, parameters }) => ({
      text,
      values: parameters.map((parameter) => valueFor(parameter, values)),
    }));
    return (databases[database] as unknown as Runner)[RUN]({ statements: bound, maxRows: limit }, accept);
  };
};

function valueFor(parameter: SqlParameter, values: Values): unknown {
  const value = valueOf(parameter, values);
  if (typeof value !== "string" || !parameter.as) return value;
  return parameter.as === "bytes" ? bytesOf(value) : new JsonString(value);
}
