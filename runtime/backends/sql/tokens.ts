// Enough of SQL's spelling to tell words from strings and comments. All else is the database's to judge.
import type { EngineName } from "../../contract/database.js";

export interface Token {
  /** A `name` is quoted, `braces` may be a placeholder, and a `parameter` is of the database's own kind. */
  kind: "word" | "name" | "string" | "number" | "braces" | "parameter" | "mark";
  text: string;
  start: number;
}

const LETTER = "A-Za-z_\\u0080-\\uffff";
const SHARED = [
  /(?<braces>\{[^\s{}]+\})/.source,
  `(?<word>[${LETTER}][${LETTER}\\d$]*)`,
  /(?<number>(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?)/.source,
  /(?<mark>::|[<>!=]=|<>|[^])/.source,
];
const SKIPPED = /(?<skipped>\s+|--[^\n]*)|(?<comment>\/\*)/.source;
const PATTERNS: Record<EngineName, string[]> = {
  postgres: [`(?<string>[eE]?'|\\$(?:[${LETTER}][${LETTER}\\d]*)?\\$)`, '(?<name>")', "(?<parameter>\\$\\d+)"],
  sqlite: ["(?<string>[xX]?')", '(?<name>["`[])', `(?<parameter>\\?\\d*|[:@$][${LETTER}\\d]+)`],
};

export function* tokenize(text: string, engine: EngineName): Generator<Token> {
  const pattern = new RegExp([SKIPPED, ...PATTERNS[engine], ...SHARED].join("|"), "y");
  for (let match; (match = pattern.exec(text)); ) {
    const { groups, index: start } = match;
    const kind = Object.keys(groups!).find((name) => groups![name] !== undefined)!;
    if (kind === "comment") pattern.lastIndex = endOfComment(text, pattern.lastIndex, engine === "postgres");
    if (kind === "string" || kind === "name") pattern.lastIndex = endOfQuote(text, pattern.lastIndex, match[0]);
    if (kind !== "skipped" && kind !== "comment")
      yield { kind: kind as Token["kind"], text: text.slice(start, pattern.lastIndex), start };
  }
}

/** A word in lower case, or a mark. Nothing that is quoted can pass for either. */
export function keywordOf(token: Token | undefined): string {
  return token?.kind === "word" || token?.kind === "mark" ? token.text.toLowerCase() : "";
}

function endOfComment(text: string, from: number, doesNest: boolean): number {
  const marks = doesNest ? /\/\*|\*\//g : /\*\//g;
  marks.lastIndex = from;
  for (let depth = 1; depth > 0; ) {
    const mark = marks.exec(text)?.[0];
    if (!mark) return text.length;
    depth += mark === "/*" ? 1 : -1;
  }
  return marks.lastIndex;
}

function endOfQuote(text: string, from: number, opening: string): number {
  if (opening.startsWith("$") || opening === "[") {
    const closing = opening === "[" ? "]" : opening;
    const index = text.indexOf(closing, from);
    return index < 0 ? text.length : index + closing.length;
  }
  const [quote, hasEscapes] = [opening.at(-1), /^e/i.test(opening)];
  for (let index = from; index < text.length; index++) {
    if (hasEscapes && text[index] === "\\") index++;
    else if (text[index] === quote && text[++index] !== quote) return index;
  }
  return text.length;
}
