// `databases`: what generated code states, and what a handler gets.
import type { TextTemplate } from "./definition.js";

export type EngineName = "postgres" | "sqlite";

/** A project installs these itself. Version 13 of better-sqlite3 crashes on Node 20. */
export const DRIVERS = {
  postgres: { name: "pg", install: "pg" },
  sqlite: { name: "better-sqlite3", install: "better-sqlite3@12" },
} as const;

export interface DatabaseEntry {
  name: string;
  /** The include that it is private to. */
  owner?: string;
  engine: EngineName;
  url: TextTemplate;
  /** A file that the spec itself names, from the project's folder. It takes the place of `url`. */
  file?: string;
  /** Under `toolwright test`, only the database that this variable names is used. */
  freshVariable?: string;
}

export interface DatabasesModule {
  databases: readonly DatabaseEntry[];
  /** Its own. A CommonJS bundle has none. */
  moduleUrl: string | undefined;
}

export interface Queryable {
  /** One statement, with `$1` for a parameter on PostgreSQL and `?` on SQLite. `count` is of the rows changed. */
  readonly query: <Row = Record<string, unknown>>(
    text: string,
    params?: readonly unknown[],
  ) => Promise<{ rows: Row[]; count: number }>;
}

export interface Database extends Queryable {
  /** Commits when `work` resolves, and rolls back when it rejects or the call is cancelled. */
  readonly transaction: <T>(work: (transaction: Queryable) => Promise<T>) => Promise<T>;
}

/** As they are spelled in a URL, which may be one that no parser accepts. */
export function passwordsIn(url: string): string[] {
  return [/^[\w+]+:\/\/[^:/@]*:([^?]+)@/s, /[?&]password=([^&]+)/].flatMap((place) => place.exec(url)?.[1] ?? []);
}

/** Prisma and dbmate write the path with a scheme before it. */
export function sqliteFileOf(url: string): string {
  return url.replace(/^(file|sqlite3?):(\/\/(?=\/))?/, "");
}
