// One connection to the file, in a process of SQLite.
import type BetterSqlite from "better-sqlite3";
import { type JsonObject, setOwn } from "../../../contract/json.js";
import { type Outcome, sameNameProblem, type Statement, type Work } from "../engine.js";
import { received } from "./messages.js";
import { decode, type SqliteForm, sqliteFormOf } from "./values.js";

/** A handler may build a new text for each call. */
const MOST_PREPARED = 500;
const FOREIGN_KEYS = `
  with opened as (select distinct tbl_name as name from sqlite_schema where rootpage in (select value from json_each(?)))
  select opened.name || ' (' || group_concat(k."from", ', ') || ') references ' || k."table"
  from opened, pragma_foreign_key_list(opened.name) k
  where k."table" collate nocase in opened
  group by opened.name, k.id`;

interface Column {
  name: string;
  form: SqliteForm;
}

export class Connection {
  /** What the open transaction has written with. */
  readonly #written = new Map<string, Statement>();
  /** They hold until the schema changes, which another connection cannot do within a transaction. */
  readonly #columns = new Map<BetterSqlite.Statement, Column[]>();
  readonly #prepared = new Map<string, BetterSqlite.Statement>();

  constructor(readonly database: BetterSqlite.Database) {
    database.defaultSafeIntegers();
  }

  command(text: string): void {
    this.#prepare(text).run();
  }

  run({ statements, maxRows }: Work): Outcome {
    for (const statement of statements.slice(0, -1)) this.#runOne(statement, 0);
    return this.#runOne(statements.at(-1)!, maxRows);
  }

  forgetTransaction(): void {
    this.#written.clear();
    this.#columns.clear();
  }

  hasTemporaryObjects(): boolean {
    return this.#prepare("select 1 from temp.sqlite_schema").get() !== undefined;
  }

  /** SQLite does not say which foreign key is broken, but a statement's program opens both tables of each that it checks. */
  foreignKeysAtStake(): string[] {
    const opened = [...this.#written.values()].flatMap(({ text, values }) =>
      (this.database.prepare(`explain ${text}`).all(values.map(received)) as { opcode: string; p2: bigint }[])
        .filter(({ opcode }) => /^(OpenRead|OpenWrite|ReopenIdx)$/.test(opcode))
        .map(({ p2 }) => Number(p2)),
    );
    return this.database.prepare(FOREIGN_KEYS).pluck().all(JSON.stringify(opened)) as string[];
  }

  #runOne(statement: Statement, maxRows: number): Outcome {
    const prepared = this.#prepare(statement.text);
    const values = statement.values.map(received);
    if (!prepared.readonly) {
      this.#written.set(statement.text, statement);
      this.#columns.clear();
    }
    if (!prepared.reader) return { rows: [], count: prepared.run(values).changes, isCut: false };
    const kept: unknown[][] = [];
    let seen = 0;
    for (const row of prepared.iterate(values) as Iterable<unknown[]>) {
      if (seen++ < maxRows) kept.push(row);
      else if (prepared.readonly && maxRows > 0) break;
    }
    // They are asked for only now, since SQLite prepares a statement anew once the schema has changed.
    if (!this.#columns.has(prepared)) this.#columns.set(prepared, columnsOf(prepared));
    const columns = this.#columns.get(prepared)!;
    const rows = kept.map((values) => {
      const row: JsonObject = {};
      for (const [index, { name, form }] of columns.entries()) setOwn(row, name, decode(values[index], form));
      return row;
    });
    return { rows, count: prepared.readonly ? 0 : seen, isCut: seen > maxRows };
  }

  #prepare(text: string): BetterSqlite.Statement {
    let prepared = this.#prepared.get(text);
    if (prepared) return prepared;
    prepared = this.database.prepare(text);
    if (prepared.reader) prepared.raw();
    if (this.#prepared.size === MOST_PREPARED) this.#prepared.delete(this.#prepared.keys().next().value!);
    this.#prepared.set(text, prepared);
    return prepared;
  }
}

function columnsOf(prepared: BetterSqlite.Statement): Column[] {
  const columns = prepared.columns();
  const problem = sameNameProblem(columns.map(({ name }) => name));
  if (problem) throw new Error(problem);
  return columns.map(({ name, type }) => ({ name, form: sqliteFormOf(type) }));
}
