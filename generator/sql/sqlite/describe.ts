// Prepares each tool's statements, and runs none that could read or change a row.
import { errorCode, errorMessage } from "toolwright/internal/compiler";
import type { Described, Description, Request } from "../description.js";
import { nest, wordOf } from "./clauses.js";
import { columnsOf, type Instruction } from "./columns.js";
import { loadSqlite, mistakeOf, type Sqlite } from "./embedded.js";
import { parameterTypesOf } from "./parameters.js";

/** A later statement of the list may rest on these, so they are run, and undone at its end. */
const SHAPES_LATER_ONES = /^(create|alter|drop)$/;

export async function describeAll(request: Request): Promise<Description[]> {
  const database = await loadSqlite(request);
  // A join then reads its tables through cursors that name them.
  database.pragma("automatic_index = off");
  return request.queries.map((statements) => {
    database.exec("begin");
    try {
      return describe(database, statements);
    } finally {
      database.exec("rollback");
    }
  });
}

function describe(database: Sqlite, statements: readonly string[]): Description {
  const described: Described = { parameters: [], columns: [], changesRows: false };
  for (const [index, text] of statements.entries()) {
    try {
      const statement = database.prepare(text);
      const first = wordOf(nest(text)[0]);
      const parameters = parameterTypesOf(database, text);
      const nulls = parameters.map(() => null);
      const program = first === "explain" ? [] : (database.prepare(`explain ${text}`).all(nulls) as Instruction[]);
      described.parameters.push(parameters);
      described.columns = statement.reader ? columnsOf(database, statement, program) : [];
      described.changesRows = !statement.readonly && !SHAPES_LATER_ONES.test(first);
      if (index < statements.length - 1 && SHAPES_LATER_ONES.test(first)) statement.run(nulls);
    } catch (error) {
      if (!errorCode(error)?.startsWith("SQLITE_") && !(error instanceof RangeError)) throw error;
      return { fault: { index, ...mistakeOf(database, text, errorMessage(error)) } };
    }
  }
  return described;
}
