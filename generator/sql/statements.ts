// Runs a schema's files a statement at a time, as psql does. Some statements refuse to share a transaction.
import { type EngineName, keywordOf, type Token, tokenize } from "toolwright/internal/compiler";
import { type Fault, SchemaFault } from "./description.js";

export type Mistake = Omit<Fault, "index">;

/** `isIncomplete` says that the text ends inside a statement, as at a semicolon in a trigger's body. */
export type Run = (statement: string) => Promise<(Mistake & { isIncomplete: boolean }) | undefined>;

/** There is one user and one database, and an error ends all. */
const NEEDLESS = /^(begin|start|commit|end|lock|savepoint|release|(create|alter|drop|comment on) database)\b/;
const DATA = /^copy\b.* from stdin\b/;

/** Throws a `SchemaFault`. */
export async function runFile(text: string, index: number, engine: EngineName, run: Run): Promise<void> {
  let unfinished: Fault | undefined;
  let start = 0;
  for (const tokens of piecesOf(text, engine)) {
    const [first, last] = [tokens[0]!, tokens.at(-1)!];
    const words = tokens.map(keywordOf).join(" ");
    if (!unfinished) start = first.start;
    if (!unfinished && (words === ";" || NEEDLESS.test(words))) continue;
    if (DATA.test(words)) {
      const message = "This is a dump with data. Make it with pg_dump --schema-only, or with --inserts.";
      throw new SchemaFault({ index, ...spanOf(first), message });
    }
    const mistake = await run(text.slice(start, spanOf(last).end));
    unfinished = mistake && { index, start: start + mistake.start, end: start + mistake.end, message: mistake.message };
    if (mistake && !mistake.isIncomplete) break;
  }
  if (unfinished) throw new SchemaFault(unfinished);
}

export function spanOf({ start, text }: Token): { start: number; end: number } {
  return { start, end: start + text.length };
}

/** Each with its semicolon. */
function* piecesOf(text: string, engine: EngineName): Generator<Token[]> {
  let piece: Token[] = [];
  for (const token of tokenize(text, engine)) {
    piece.push(token);
    if (keywordOf(token) !== ";") continue;
    yield piece;
    piece = [];
  }
  if (piece.length > 0) yield piece;
}
