// The type of each column of a result, and whether it can be shown never to be NULL.
import type BetterSqlite from "better-sqlite3";
import { type SqliteForm, sqliteFormOf } from "toolwright/internal/compiler";
import { nameIn } from "../advice.js";
import { type Column, JSON_TEXT } from "../description.js";
import { isQuery, nest, type Part, resultListOf, splitAtCommas, tokenOf, tokensIn, wordOf } from "./clauses.js";
import type { Sqlite } from "./embedded.js";

type Guess = [form: SqliteForm, isNull: Column["isNull"]];

export interface Instruction {
  opcode: string;
  p1: number;
  p2: number;
}

const UNKNOWN: Guess = ["any", "unknown"];
const FUNCTIONS: [name: RegExp, guess: Guess][] = [
  [/^(count|exists|row_number|rank|dense_rank)$/, ["integer", "never"]],
  [/^(length|instr|unixepoch|json_array_length)$/, ["integer", "unknown"]],
  [/^(total|round)$/, ["float", "unknown"]],
  [/^avg$/, ["float", "sometimes"]],
  [
    /^(lower|upper|[lr]?trim|printf|format|hex|date|time|datetime|strftime|group_concat|string_agg)$/,
    ["text", "unknown"],
  ],
  [/^json_(object|array|group_array|group_object)$/, ["json", "never"]],
];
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
  return definitions.map(({ name, type, table, column }, index): Column => {
    const item = items[index];
    if (isCompound) return { name, type: { form: "any", name: "any" }, isNull: "unknown" };
    if (table === null) {
      const [form, isNull] = item ? guess(withoutAlias(item)) : UNKNOWN;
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

function withoutAlias(item: readonly Part[]): readonly Part[] {
  if (wordOf(item.at(-2)) === "as") return item.slice(0, -2);
  const isAlias =
    /^(word|name)$/.test(tokenOf(item.at(-1))?.kind ?? "") && !/^(isnull|notnull)$/.test(wordOf(item.at(-1)));
  return isAlias && Array.isArray(item.at(-2)) ? item.slice(0, -1) : item;
}

/** Only for a literal, or one call with nothing around it. */
function guess([first, inner, ...rest]: readonly Part[]): Guess {
  const literal = inner === undefined ? tokenOf(first) : undefined;
  if (literal?.kind === "string") return [literal.text.startsWith("'") ? "text" : "bytes", "never"];
  if (literal?.kind === "number") return [/^\d+$/.test(literal.text) ? "integer" : "float", "never"];
  const suffix = rest.map((part) => (Array.isArray(part) ? "()" : wordOf(part))).join(" ");
  if (!Array.isArray(inner) || !/^(filter \(\) ?)?(over \S+)?$/.test(suffix)) return UNKNOWN;
  const name = wordOf(first);
  if (name === "cast") {
    const as = inner.findLastIndex((part) => wordOf(part) === "as");
    const form = sqliteFormOf(
      inner
        .slice(as + 1)
        .map(wordOf)
        .join(" "),
    );
    // A cast to any other type makes a number.
    const isAffinity = /INT|CHAR|CLOB|TEXT|BLOB|REAL|FLOA|DOUB/i.test(
      inner
        .slice(as + 1)
        .map(wordOf)
        .join(" "),
    );
    return [isAffinity ? form : "any", guess(inner.slice(0, as))[1] === "never" ? "never" : "unknown"];
  }
  if (name === "coalesce" || name === "ifnull")
    return ["any", splitAtCommas(inner).some((each) => guess(each)[1] === "never") ? "never" : "unknown"];
  return FUNCTIONS.find(([pattern]) => pattern.test(name))?.[1] ?? UNKNOWN;
}
