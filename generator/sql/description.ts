// What an embedded database says of a tool's statements. It is plain data, which is cached.
import type { EngineName, PostgresType, SqliteForm } from "toolwright/internal/compiler";

export type SqlType = PostgresType | { form: SqliteForm; name: string };

/** The type of an expression of SQLite that makes JSON. */
export const JSON_TEXT = "JSON as text";

export interface Column {
  name: string;
  type: SqlType;
  /** `unknown` is for an expression of which neither can be shown. */
  isNull: "never" | "sometimes" | "unknown";
}

/** A mistake in one of several texts: the statements of a tool, or the files of a schema. */
export interface Fault {
  index: number;
  start: number;
  end: number;
  message: string;
}

export interface Described {
  /** For each statement. A type is null where the database wants none in particular. */
  parameters: (SqlType | null)[][];
  /** Of the last statement. */
  columns: Column[];
  changesRows: boolean;
}

export type Description = Described | { fault: Fault };

export interface Schema {
  engine: EngineName;
  /** The project whose packages are used. */
  projectDir: string;
  /** In the order in which they run. */
  texts: string[];
}

export interface Request extends Schema {
  /** The statements of each tool. */
  queries: (readonly string[])[];
}

/** `failure` says why the database itself did not start. */
export type Answer = { descriptions: Description[] } | { schemaFault: Fault } | { failure: string };

export class SchemaFault extends Error {
  constructor(readonly fault: Fault) {
    super(fault.message);
  }
}
