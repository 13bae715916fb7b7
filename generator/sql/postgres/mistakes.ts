// Where in a statement PostgreSQL's error is, and what was likely meant.
import type { PGlite } from "@electric-sql/pglite";
import { keywordOf, type Token, tokenize } from "toolwright/internal/compiler";
import { columnsNamedBy, nameIn, sentence, syntaxError, unknownName } from "../advice.js";
import { PGLITE } from "../packages.js";
import { type Mistake, spanOf } from "../statements.js";

export interface Refusal extends Error {
  code: string;
  /** Counts characters, from 1. */
  position?: string;
  hint?: string;
}

const OWN_RELATIONS = `from pg_class c join pg_namespace n on n.oid = relnamespace
  where relkind in ('r', 'p', 'v', 'm', 'f') and nspname not in ('pg_catalog', 'information_schema')`;
/** By the SQLSTATE of an unknown table, function or type. */
const KNOWN_NAMES: Record<string, string> = {
  "42P01": `select relname ${OWN_RELATIONS}`,
  "42883": "select distinct proname from pg_proc",
  "42704": "select typname from pg_type union select format_type(oid, null) from pg_type",
};
const COLUMNS = `select relname, attname from pg_attribute join (select c.oid, relname ${OWN_RELATIONS}) c on c.oid = attrelid
  where attnum > 0 and not attisdropped`;

export function isRefusal(error: unknown): error is Refusal {
  return error instanceof Error && "severity" in error;
}

/** No transaction may have failed. */
export async function mistakeOf(database: PGlite, text: string, error: Refusal): Promise<Mistake> {
  const { code, message, hint } = error;
  const tokens = [...tokenize(text, "postgres")];
  const rowsOf = async (query: string): Promise<[string, string][]> =>
    (await database.query<[string, string]>(query, [], { rowMode: "array" })).rows;
  let index = indexOf(tokens, text, error);
  const hinted = hint ? ` ${hint}` : "";
  if (code === "42601") return syntaxError(tokens, index, message);
  if (/^(could not determine|inconsistent types deduced for) .*parameter/.test(message)) {
    const advice = "The database cannot tell which type this has. Give it a cast, such as ::text.";
    return { ...spanOf(tokens[index]!), message: advice };
  }
  const extension = /^extension "(.*)" is not available/.exec(message)?.[1];
  if (extension) {
    const advice =
      extension === "vector"
        ? `Run: npm install --save-dev ${PGLITE}-pgvector`
        : "If PGlite has a package for it, install that.";
    return {
      ...spanOf(tokens[index]!),
      message: `The embedded PostgreSQL lacks the extension "${extension}". ${advice}`,
    };
  }
  if (!message.endsWith("does not exist") || (code !== "42703" && !KNOWN_NAMES[code]))
    return { ...spanOf(tokens[index]!), message: sentence(message) + hinted };
  while (keywordOf(tokens[index + 1]) === "." && tokens[index + 2]) index += 2;
  const known =
    code === "42703"
      ? columnsNamedBy(tokens, await rowsOf(COLUMNS))
      : (await rowsOf(KNOWN_NAMES[code]!)).map(([name]) => name);
  const token = tokens[index]!;
  // Prisma's names have capitals.
  if (token.kind === "word" && token.text !== keywordOf(token) && known.includes(token.text))
    return { ...spanOf(token), message: `${sentence(message)} A name with capitals needs quotes: "${token.text}".` };
  // A function of that name may exist, for other arguments.
  return unknownName(token, message, code === "42883" && known.includes(keywordOf(token)) ? [] : known, hinted);
}

/** Of the token at the error's position, or else of one that its message names. */
function indexOf(tokens: readonly Token[], text: string, { position, message }: Refusal): number {
  if (position) {
    const offset = Array.from(text)
      .slice(0, Number(position) - 1)
      .join("").length;
    return Math.max(
      0,
      tokens.findLastIndex(({ start }) => start <= offset),
    );
  }
  const named = /"([^"]+)"|(\$\d+)/.exec(message)?.slice(1) ?? [];
  return Math.max(
    0,
    tokens.findIndex((token) => named.includes(nameIn(token)) || named.includes(keywordOf(token) || token.text)),
  );
}
