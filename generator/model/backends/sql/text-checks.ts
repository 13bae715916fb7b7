// What can be told from a statement's words, and so is checked with no schema too.
import { type EngineName, type Hint, keywordOf, refusalOf, type Token } from "toolwright/internal/compiler";
import type { Diagnostics } from "../../../spec/diagnostics.js";
import { placeWithin } from "../../../spec/place-within.js";
import type { Place } from "../../../spec/source-file.js";
import { isPlaceholder, type Statement } from "./statement.js";

/** What may stand before a word that starts a statement, or an action of MERGE or ON CONFLICT. */
const BEFORE_COMMAND = /^([()]|do|then|explain|analy[sz]e|verbose|begin|;)$/;

export function placeOf({ at }: Statement, token: Token | undefined): Place {
  return token ? placeWithin(at, token.start, token.start + token.text.length) : at.place;
}

/** Why the database cannot be asked about it, if it cannot. */
export function flawOf({ tokens, text }: Statement, engine: EngineName): [Token | undefined, string] | undefined {
  const refusal = refusalOf(text, engine);
  if (refusal) return [tokens[0], refusal];
  const hasBody = /^create .*\b(trigger|atomic|rule)\b/.test(tokens.map(keywordOf).join(" "));
  for (const [index, token] of tokens.entries()) {
    if (token.kind === "parameter") return [token, "A parameter is written as {name}, after an argument of the tool."];
    if (token.kind === "braces" ? !isPlaceholder(token) : keywordOf(token) === "{")
      return [token, "This is no placeholder. Write {name}, {config.NAME}, {principal.id} or {principal.claims.NAME}."];
    if (keywordOf(token) === ";" && tokens[index + 1] && !hasBody)
      return [tokens[index + 1], 'This starts a second statement. List each by itself under "query".'];
  }
  return undefined;
}

export function checkHints(diagnostics: Diagnostics, statement: Statement, hints: readonly Hint[]): void {
  const { tokens } = statement;
  const words = tokens.map(keywordOf);
  for (const [index, word] of words.entries()) {
    const [before = ";", after = ""] = [words[index - 1], words[index + 1]];
    // Most of these words may also name a column or a function.
    const isCommand = BEFORE_COMMAND.test(before) && /^(\w*|;)$/.test(after) && index < words.length - 1;
    const destroys =
      (isCommand && /^(update|truncate|drop)$/.test(word) && !/^(from|as|is)$/.test(after)) ||
      (word === "delete" && (before === "then" || (isCommand && after === "from"))) ||
      (word === "drop" && words[0] === "alter") ||
      (word === "replace" && (after === "into" || (before === "or" && words[index - 2] === "insert")));
    const place = (): Place => placeOf(statement, tokens[index]);
    if (destroys && hints.includes("additive")) {
      const message = `${word.toUpperCase()} changes or removes what is there, but this tool is additive. Make it destructive.`;
      diagnostics.error(place(), "bad-sql", message);
    } else if (
      (destroys || (isCommand && /^(insert|merge)$/.test(word) && after === "into")) &&
      hints.includes("read-only")
    ) {
      const message = `${word.toUpperCase()} changes things, but this tool is read-only, so the database will refuse it.`;
      diagnostics.warn(place(), "clashing-hints", message);
    }
  }
}
