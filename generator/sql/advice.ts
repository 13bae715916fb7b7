// Turns a database's complaint into a diagnostic's words.
import { didYouMean, keywordOf, nearest, type Token } from "toolwright/internal/compiler";
import { type Mistake, spanOf } from "./statements.js";

const KEYWORDS =
  "select from where group order having limit offset join left inner insert into values update delete returning distinct between union create table".split(
    " ",
  );

/** Without its quotes. */
export function nameIn({ kind, text }: Token): string {
  return kind === "name" ? text.slice(1, -1).replaceAll(text[0]!.repeat(2), text[0]!) : text;
}

export function sentence(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1).replace(/(?<![.?])$/, ".");
}

/** The columns of the tables that a statement names. Any other would be a wrong guess. */
export function columnsNamedBy(
  tokens: readonly Token[],
  columns: readonly [table: string, column: string][],
): string[] {
  const names = new Set(tokens.map((token) => nameIn(token).toLowerCase()));
  return columns.filter(([table]) => names.has(table.toLowerCase())).map(([, column]) => column);
}

export function unknownName(token: Token, message: string, known: readonly string[], otherwise = ""): Mistake {
  const name = nameIn(token);
  const advice = didYouMean(
    name,
    known.filter((each) => each !== name),
  );
  return { ...spanOf(token), message: sentence(message) + (advice || otherwise) };
}

/** A misspelt keyword may pass for a name, so that only the next word is refused. */
export function syntaxError(tokens: readonly Token[], index: number, message: string): Mistake {
  for (const token of [tokens[index], tokens[index - 1]]) {
    if (token?.kind === "word" && token.text.includes("\u00a0"))
      return { ...spanOf(token), message: "This has a no-break space. Use a plain one." };
    const word = keywordOf(token);
    const meant = word.length > 3 && !KEYWORDS.includes(word) && nearest(word, KEYWORDS);
    if (meant) return { ...spanOf(token!), message: `${sentence(message)} Did you mean "${meant}"?` };
  }
  return { ...spanOf(tokens[index]!), message: sentence(message) };
}
