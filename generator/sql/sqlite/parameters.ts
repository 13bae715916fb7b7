// SQLite binds any value anywhere, and a wrong one then matches nothing. So a parameter gets the type of the column that
// it is compared with, or stored in.
import type { Token } from "toolwright/internal/compiler";
import type { SqlType } from "../description.js";
import { nest, type Part, splitAtCommas, tokenOf, tokensIn, wordOf } from "./clauses.js";
import type { Sqlite } from "./embedded.js";
import { columnsNamedIn } from "./named-columns.js";

const COMPARISON = /^(=|==|!=|<>|<|>|<=|>=|is)$/;
/** What may stand beside a comparison that is no part of a larger expression. */
const BOUNDARY = /^(|,|;|[a-z]+)$/;

export function parameterTypesOf(database: Sqlite, text: string): (SqlType | null)[] {
  const parts = nest(text);
  const tokens = tokensIn(parts);
  const typeOf = columnsNamedIn(database, tokens);
  const found = new Map<Part | undefined, SqlType | undefined>();
  const visit = (list: readonly Part[]): void => {
    const words = list.map(wordOf);
    for (const [index, part] of list.entries()) {
      const before = words[index - 1] ?? "";
      if (Array.isArray(part)) {
        visit(part);
        if (before === "in")
          for (const item of lone(part)) found.set(item, typeOf(list[index - (words[index - 2] === "not" ? 3 : 2)]));
      } else if (/^(limit|offset)$/.test(before)) found.set(part, { form: "integer", name: "integer" });
      else if (COMPARISON.test(before) && BOUNDARY.test(words[index + 1] ?? "")) {
        const outside = words[index - (words[index - 3] === "." ? 5 : 3)] ?? "";
        if (BOUNDARY.test(outside)) found.set(part, typeOf(list[index - 2]));
      }
    }
  };
  visit(parts);

  const values = parts.findIndex((part) => wordOf(part) === "values");
  const [table, listed, row] = [tokenOf(parts[values - 2]), parts[values - 1], parts[values + 1]];
  if (table && Array.isArray(listed) && Array.isArray(row)) {
    for (const [index, item] of lone(row).entries())
      found.set(item, columnsNamedIn(database, [table])(lone(listed)[index]));
  }
  return tokens.filter(({ kind }) => kind === "parameter").map((token) => found.get(token) ?? null);
}

/** Each item of a list, if it is one token. */
function lone(list: readonly Part[]): (Token | undefined)[] {
  return splitAtCommas(list).map((item) => (item.length === 1 ? tokenOf(item[0]) : undefined));
}
