// What PostgreSQL and SQLite each provide, and the failures that both report alike.
import { createRequire } from "node:module";
import { DRIVERS, type EngineName } from "../../contract/database.js";
import { isToolError, ToolError } from "../../contract/errors.js";
import type { JsonObject } from "../../contract/json.js";
import type { Cancellation } from "../../core/cancellation.js";

export interface Statement {
  text: string;
  values: readonly unknown[];
}

/** Statements for one transaction. The last gives the outcome. */
export interface Work {
  statements: readonly Statement[];
  maxRows: number;
}

export interface Outcome {
  rows: JsonObject[];
  /** Of the rows changed. */
  count: number;
  /** There were more than `maxRows`. */
  isCut: boolean;
}

/** It takes one request at a time, and ends with one call of `commit` or `rollBack`. */
export interface Transaction {
  run(work: Work): Promise<Outcome>;
  commit(): Promise<void>;
  /** It never rejects. */
  rollBack(): Promise<void>;
}

/** A cancellation stops what is running in the database. */
export interface Engine {
  /** In a read-only transaction of its own. */
  read(work: Work, cancellation: Cancellation): Promise<Outcome>;
  begin(mayWrite: boolean, cancellation: Cancellation): Promise<Transaction>;
  close(): Promise<void>;
}

/** The member of a `Database` through which the backend runs its work. `accept` may refuse the outcome before it is committed. */
export const RUN = Symbol.for("toolwright.sql.run");
export interface Runner {
  [RUN]<T>(work: Work, accept: (outcome: Outcome) => T): Promise<T>;
}

/** A string that a JSON column is to hold as a string. */
export class JsonString {
  constructor(readonly text: string) {}
}

/** The file of the driver that the project has installed. */
export function findDriver(engine: EngineName, from: string): string {
  const { name, install } = DRIVERS[engine];
  try {
    return createRequire(from).resolve(name);
  } catch (cause) {
    const message = `The driver ${name} is not installed. In the server's project, run: npm install ${install}`;
    throw new ToolError(message, { code: "no-driver", cause });
  }
}

export function unreachable(database: string, reason: string): ToolError {
  return new ToolError(`The database "${database}" cannot be used: ${reason}. Nothing was changed.`, {
    code: "unreachable",
  });
}

export function outcomeUnknown(database: string): ToolError {
  const message = `The connection to the database "${database}" was lost during the commit, so the outcome is unknown. Look whether the change was made before you repeat it.`;
  return new ToolError(message, { code: "outcome-unknown" });
}

export function notReadOnly(reason: string): ToolError {
  return new ToolError(`The database refused a write: ${reason}. Nothing was changed.`, { code: "not-read-only" });
}

/** A failure speaks of its own transaction, and a handler may have committed another before. */
export function afterCommit(error: unknown): unknown {
  if (!isToolError(error)) return error;
  const cause = error.message.replace(/ (Nothing was changed|Try again)\./g, "");
  if (cause === error.message) return error;
  const effect = "This transaction changed nothing, but the call's earlier ones stand. Look before you repeat it.";
  return new ToolError(`${cause} ${effect}`, { code: error.code, data: error.data, cause: error });
}

export function alreadyFailed(): ToolError {
  const message = "An earlier statement of this transaction failed, so nothing of it was committed.";
  return new ToolError(message, { code: "sql-failed" });
}

/** An object could hold only one of the two. */
export function sameNameProblem(names: readonly string[]): string | undefined {
  const name = names.find((each, index) => names.indexOf(each) < index);
  return name === undefined ? undefined : `Two columns are named "${name}". Give one another name with AS.`;
}

/** `Buffer.from` alone would skip what it cannot read. */
export function bytesOf(base64: string): Buffer {
  if (/[^\w+/=\s-]|=[^=\s]/.test(base64))
    throw new ToolError("A value that stands for bytes is not base64.", { code: "bad-value" });
  return Buffer.from(base64, "base64");
}
