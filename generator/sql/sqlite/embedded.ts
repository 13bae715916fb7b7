// SQLite in memory, with a project's schema in it.
import type BetterSqlite from "better-sqlite3";
import { DRIVERS, errorMessage, keywordOf, type Token, tokenize } from "toolwright/internal/compiler";
import { columnsNamedBy, nameIn, sentence, syntaxError, unknownName } from "../advice.js";
import type { Schema } from "../description.js";
import { requireFrom } from "../packages.js";
import { type Mistake, runFile, spanOf } from "../statements.js";

export type Sqlite = BetterSqlite.Database;

const INCOMPLETE = "incomplete input";
/** The shell's `.schema` lists the tables that SQLite makes by itself. */
const OF_ITS_OWN = /^object name reserved for internal use/;
const NAMES = {
  table: "select name from pragma_table_list",
  function: "select distinct name from pragma_function_list",
};
const COLUMNS = "select t.name, c.name from pragma_table_list t, pragma_table_xinfo(t.name) c where t.ncol > 0";

/** Throws a `SchemaFault`. */
export async function loadSqlite({ projectDir, texts }: Schema): Promise<Sqlite> {
  const database = openInMemory(projectDir);
  // The tools that apply migrations leave them off, and rebuild tables in ways that need that.
  database.pragma("foreign_keys = off");
  for (const [index, text] of texts.entries()) {
    await runFile(text, index, "sqlite", async (statement) => {
      try {
        database.exec(statement);
        return undefined;
      } catch (error) {
        const message = errorMessage(error);
        if (OF_ITS_OWN.test(message)) return undefined;
        return { ...mistakeOf(database, statement, message), isIncomplete: message === INCOMPLETE };
      }
    });
  }
  database.pragma("foreign_keys = on");
  return database;
}

function openInMemory(projectDir: string): Sqlite {
  const { name } = DRIVERS.sqlite;
  try {
    return new (requireFrom(projectDir)(name) as typeof BetterSqlite)(":memory:");
  } catch (cause) {
    throw new Error(`${name} is not built for this Node. With install scripts allowed, run: npm rebuild ${name}`, {
      cause,
    });
  }
}

/** The driver gives no offset, but the message has the word. */
export function mistakeOf(database: Sqlite, text: string, message: string): Mistake {
  const tokens = [...tokenize(text, "sqlite")];
  if (message === INCOMPLETE) return syntaxError(tokens, tokens.length - 1, "the statement ends too soon");
  const near = /^(?:near|unrecognized token:) "(.*)"(?:: syntax error)?$/s.exec(message)?.[1];
  if (near !== undefined) {
    // Of several such words, it is the first at which the text so far fails in the same way.
    const isCulprit = (token: Token): boolean =>
      token.text.startsWith(near) && refusalOf(database, text.slice(0, spanOf(token).end)) === message;
    return syntaxError(
      tokens,
      Math.max(0, tokens.findIndex(isCulprit)),
      message.replace(/^(near .*): (syntax error)$/s, "$2 $1"),
    );
  }
  const [, kind, path = ""] =
    /(?:no such|has no|ambiguous) (table|column|function)(?: named| name:|:) "?([^"]*)/.exec(message) ?? [];
  const [name, owner] = path.toLowerCase().split(".").toReversed();
  const isAt = (index: number, wanted: string | undefined): boolean =>
    tokens[index] !== undefined && tokens[index].kind !== "string" && nameIn(tokens[index]).toLowerCase() === wanted;
  const isMeant = (_token: Token, index: number): boolean =>
    isAt(index, name) && (keywordOf(tokens[index - 1]) === "." ? isAt(index - 2, owner) : kind !== "column" || !owner);
  const token = tokens.find(isMeant);
  if (!token || message.startsWith("ambiguous")) return { ...spanOf(token ?? tokens[0]!), message: sentence(message) };
  const known =
    kind === "column"
      ? columnsNamedBy(tokens, database.prepare(COLUMNS).raw().all() as [string, string][])
      : (database
          .prepare(NAMES[kind as keyof typeof NAMES])
          .pluck()
          .all() as string[]);
  return unknownName(token, message, known);
}

function refusalOf(database: Sqlite, text: string): string | undefined {
  try {
    database.prepare(text);
    return undefined;
  } catch (error) {
    return errorMessage(error);
  }
}
