import { type SqliteForm, sqliteFormOf, type Token } from "toolwright/internal/compiler";
import { nameIn } from "../advice.js";
import { type Part, tokenOf, wordOf } from "./clauses.js";
import type { Sqlite } from "./embedded.js";

export type TypeOfName = (column: Part | undefined) => { form: SqliteForm; name: string } | undefined;

/** Looks a column up in the tables that `tokens` name. It has a type only if its name can mean no other. */
export function columnsNamedIn(database: Sqlite, tokens: readonly Token[]): TypeOfName {
  const isTable = database.prepare("select 1 from pragma_table_list where name = ? collate nocase");
  const columnsIn = database.prepare("select lower(name), type from pragma_table_xinfo(?)").raw();
  const columns = [...new Set(tokens.map(nameIn))].flatMap((table) =>
    isTable.get(table) ? (columnsIn.all(table) as [name: string, type: string][]) : [],
  );
  const aliases = tokens
    .filter((_, index) => wordOf(tokens[index - 1]) === "as")
    .map((each) => nameIn(each).toLowerCase());
  return (column) => {
    const token = tokenOf(column);
    const wanted = token && token.kind !== "string" && nameIn(token).toLowerCase();
    const types = columns.filter(([name]) => name === wanted && !aliases.includes(name)).map(([, type]) => type);
    const forms = new Set(types.map(sqliteFormOf));
    return forms.size === 1 ? { form: [...forms][0]!, name: types[0]!.toLowerCase() } : undefined;
  };
}
