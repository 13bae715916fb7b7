// PostgreSQL's errors, as a caller should hear of them.
import type { DatabaseError } from "pg";
import { errorCode, errorMessage, isInterruption, isToolError, ToolError } from "../../../contract/errors.js";
import { notReadOnly, unreachable } from "../engine.js";

/** By the start of the SQLSTATE. */
const CODES = [
  { state: /^22/, code: "bad-value" },
  { state: /^(40001|40P01|55P03)/, code: "busy" },
  { state: /^42501/, code: "permission-denied" },
];

/** The database has ended the connection, or something else has. */
export function isLost(error: unknown): boolean {
  if (isToolError(error) || isInterruption(error)) return false;
  return !isFromDatabase(error) || /^(08(?!P01)|57P|25P0[34])/.test(error.code!);
}

/** A migration has changed the columns of a prepared statement, or a pooler has dropped it. */
export function isStale(error: unknown): boolean {
  return isFromDatabase(error) && (error.code === "26000" || error.routine === "RevalidateCachedQuery");
}

export function failureOf(database: string, error: unknown): unknown {
  if (isToolError(error) || isInterruption(error)) return error;
  if (isLost(error)) return unreachable(database, reasonOf(error));
  const { code: sqlState = "", message, detail, constraint, table, column } = error as DatabaseError;
  if (sqlState === "25006") return notReadOnly(message);
  if (sqlState.startsWith("23")) {
    // That of any other constraint spells out the whole row, with columns that the tool may keep to itself.
    const key = /^2350[35]$/.test(sqlState) && detail ? ` ${detail}` : "";
    return new ToolError(`A constraint is broken: ${message}.${key}`, {
      code: "constraint",
      data: { constraint, table, column },
    });
  }
  const code = CODES.find(({ state }) => state.test(sqlState))?.code ?? "sql-failed";
  const advice = code === "busy" ? " Try again." : "";
  return new ToolError(`The database refused this: ${message.replace(/\.$/, "")}.${advice}`, {
    code,
    data: { sqlState },
  });
}

/** A failure to reach any of a host's addresses has no message. */
export function reasonOf(error: unknown): string {
  return errorMessage(error) || (errorCode(error) ?? "the connection failed");
}

function isFromDatabase(error: unknown): error is DatabaseError {
  return error instanceof Error && "severity" in error;
}
