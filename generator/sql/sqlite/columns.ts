// The type of each column of a result, and whether it can be shown never to be NULL.
import type BetterSqlite from "better-sqlite3";
import { sqliteFormOf } from "toolwright/internal/compiler";
import { nameIn } from "../advice.js";
import { type Column, JSON_TEXT } from "../description.js";
import { isQuery, nest, type Part, resultListOf, splitAtCommas, tokensIn, wordOf } from "./clauses.js";
import type { Sqlite } from "./embedded.js";
import { guess, UNKNOWN, withoutAlias } from "./expressions.js";
import { columnsNamedIn } from "./named-columns.js";

export interface Instruction {
  opcode: string;
  p1: number;
  p2: number;
}

/** A rowid is never NULL, though it is not declared so. Any other primary key may be. */
const IS_NOT_NULL = `
  select c."notnull" or (c.pk and upper(c.type) = 'INTEGER'
    and not exists (select 1 from pragma_index_list(:table) where origin = 'pk'))
  from pragma_table_xinfo(:table) c, pragma_table_list(:table) t where c.name = :column and t.type = 'table'`;

export function columnsOf(
  database: Sqlite,
  statement: BetterSqlite.Statement,
  program: readonly Instruction[],
): Column[] {
  const parts = nest(statement.source);
  const sources = [parts, ...viewsBehind(database, parts)];
  const aggregates = new Set(
    database.prepare("select name from pragma_function_list where type <> 's'").pluck().all() as string[],
  );
  const queries = sources.flatMap(queriesIn);
  // SQLite reports the origin of one branch only.
  const isCompound = queries.some((query) => query.some((part) => /^(union|intersect|except)$/.test(wordOf(part))));
  const hasEmptyRows = queries.some((query) => mayInventRow(query, aggregates));
  const padded = paddedTables(database, program, sources);
  const definitions = statement.columns();
  const items = alignedItems(splitAtCommas(resultListOf(parts)), definitions.length);
  // A subquery in a result has its column's origin, and is NULL if it finds no row.
  const hidesSubquery = queries.some((query) => query !== parts && hasSubquery(resultListOf(query)));
  // A subquery may give a table's name, or a column's, another meaning.
  const typeOf = columnsNamedIn(database, queriesIn(parts).slice(1).some(isQuery) ? [] : tokensIn(parts));
  const around = { typeOf, isGrouped: parts.some((part) => wordOf(part) === "group") };
  return definitions.map(({ name, type, table, column }, index): Column => {
    const item = items[index];
    if (isCompound) return { name, type: { form: "any", name: "any" }, isNull: "unknown" };
    if (table === null) {
      const [form, isNull] = item ? guess(withoutAlias(item), around) : UNKNOWN;
      return { name, type: { form, name: form === "json" ? JSON_TEXT : form }, isNull };
    }
    const isDeclared = column === "rowid" || database.prepare(IS_NOT_NULL).pluck().get({ table, column }) === 1;
    const isSubquery = hidesSubquery || hasSubquery(item ?? resultListOf(parts));
    const isInDoubt = hasEmptyRows || isSubquery || padded === "all";
    const isNull = padded !== "all" && padded.has(table) ? "sometimes" : isInDoubt ? "unknown" : "never";
    const mayBeFiltered = tokensIn(parts).some((token) => wordOf(token) === "null");
    return {
      name,
      type: { form: sqliteFormOf(type), name: type?.toLowerCase() ?? "any" },
      isNull: isDeclared ? isNull : mayBeFiltered ? "unknown" : "sometimes",
    };
  });
}

/** The definitions of the views that a statement may name, however indirectly. */
function viewsBehind(database: Sqlite, parts: readonly Part[]): Part[][] {
  const rows = database
    .prepare(
      "select lower(name), sql from (select * from sqlite_schema union all select * from temp.sqlite_schema) where type = 'view'",
    )
    .raw()
    .all() as [string, string][];
  const left = new Map(rows);
  const reached = [parts as Part[]];
  for (const source of reached) {
    for (const name of tokensIn(source).map((token) => nameIn(token).toLowerCase())) {
      if (left.has(name)) reached.push(nest(left.get(name)!));
      left.delete(name);
    }
  }
  return reached.slice(1);
}

/** It, and all inside it from which a column of its result could come. */
function queriesIn(parts: Part[]): Part[][] {
  const where = parts.findIndex((part) => wordOf(part) === "where");
  const isFeeding = (index: number): boolean =>
    where < 0 || index < where || parts.some((part) => wordOf(part) === "returning");
  return [parts, ...parts.flatMap((part, index) => (Array.isArray(part) && isFeeding(index) ? queriesIn(part) : []))];
}

function hasSubquery(parts: readonly Part[]): boolean {
  return parts.some((part) => Array.isArray(part) && (isQuery(part) || hasSubquery(part)));
}

/** An aggregate with no GROUP BY gives a row for no rows, in which every plain column is NULL. */
function mayInventRow(query: readonly Part[], aggregates: ReadonlySet<string>): boolean {
  const aggregatesIn = (parts: readonly Part[]): boolean =>
    parts.some((part, index) => {
      if (Array.isArray(part)) return !isQuery(part) && aggregatesIn(part);
      const isCall = aggregates.has(nameIn(part).toLowerCase()) && Array.isArray(parts[index + 1]);
      return isCall && wordOf(parts[index + 2]) !== "over";
    });
  const words = query.map(wordOf);
  return words.includes("select") && !words.includes("group") && aggregatesIn(query);
}

/** The tables whose rows an outer join may replace with NULL. The program does that to a cursor. */
function paddedTables(database: Sqlite, program: readonly Instruction[], sources: Part[][]): Set<string> | "all" {
  const tokens = tokensIn(sources);
  const joins = tokens.filter((_, index) => /^(join|outer|natural)$/.test(wordOf(tokens[index + 1]))).map(wordOf);
  if (joins.includes("right") || joins.includes("full")) return "all";
  if (!joins.includes("left")) return new Set();
  const tableAt = database.prepare("select tbl_name from sqlite_schema where rootpage = ?").pluck();
  const padded = program
    .filter(({ opcode }) => opcode === "NullRow")
    .map((padding) => program.find(({ opcode, p1 }) => /^(OpenRead|ReopenIdx)$/.test(opcode) && p1 === padding.p1))
    .map((opening) => opening && (tableAt.get(opening.p2) as string | undefined));
  return padded.includes(undefined) ? "all" : new Set(padded as string[]);
}

/** By column. Those between the first `*` and the last have none. */
function alignedItems(items: readonly Part[][], count: number): (Part[] | undefined)[] {
  const isStar = (item: readonly Part[]): boolean => wordOf(item.at(-1)) === "*";
  if (!items.some(isStar)) return items.length === count ? [...items] : [];
  const [before, after] = [items.slice(0, items.findIndex(isStar)), items.slice(items.findLastIndex(isStar) + 1)];
  return [...before, ...Array<undefined>(count - before.length - after.length), ...after];
}
