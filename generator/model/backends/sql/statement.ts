// A statement as a spec writes it, and as the database gets it.
import { type EngineName, keywordOf, type Token, tokenize } from "toolwright/internal/compiler";
import type { ToolSpec } from "../../../spec/format.js";
import type { Located } from "../../../spec/located.js";
import { PLACEHOLDER_NAME } from "../../placeholders.js";

const PLACEHOLDER = new RegExp(`^\\{${PLACEHOLDER_NAME}\\}$`);

export class Statement {
  /** With the database's own marks in place of placeholders. */
  readonly text: string;
  readonly tokens: readonly Token[];
  /** The first placeholder of each parameter. */
  readonly parameters: Token[] = [];
  /** Where each mark ends in `text`, and how much longer the written text is up to there. */
  readonly #shifts: [end: number, shift: number][] = [];

  constructor(
    readonly at: Located<string>,
    engine: EngineName,
  ) {
    const tokens = (this.tokens = [...tokenize(at.value, engine)]);
    const keys: string[] = [];
    let [text, copied] = ["", 0];
    for (const [index, token] of tokens.entries()) {
      if (!isPlaceholder(token)) continue;
      // PostgreSQL gives a parameter one type, so `{status}::text is null or status = {status}` needs two for an enum.
      const cast = keywordOf(tokens[index + 1]) === "::" ? (tokens[index + 2]?.text ?? "") : "";
      const key = engine === "sqlite" ? String(index) : `${token.text} ${cast}`;
      if (!keys.includes(key)) {
        keys.push(key);
        this.parameters.push(token);
      }
      const mark = engine === "sqlite" ? "?" : `$${keys.indexOf(key) + 1}`;
      const end = token.start + token.text.length;
      // A word that touches the braces must not run into the mark.
      const gap = (neighbour = ""): string => (/[\w$]/.test(neighbour) ? " " : "");
      text += at.value.slice(copied, token.start) + gap(at.value[token.start - 1]) + mark + gap(at.value[end]);
      copied = end;
      this.#shifts.push([text.length, copied - text.length]);
    }
    this.text = text + at.value.slice(copied);
  }

  /** The written token at an offset in `text`. */
  tokenAt(offset: number): Token | undefined {
    const written = offset + (this.#shifts.findLast(([end]) => end <= offset)?.[1] ?? 0);
    return this.tokens.findLast(({ start }) => start <= written);
  }
}

export function isPlaceholder({ kind, text }: Token): boolean {
  return kind === "braces" && PLACEHOLDER.test(text);
}

/** The texts under a tool's `sql`. */
export function queriesOf(tool: Located<ToolSpec>): Located<string>[] {
  const sql = tool.at("sql");
  const query = typeof sql.value === "string" ? sql : sql.at("query");
  const all = Array.isArray(query.value) ? (query.items() as Located[]) : [query];
  return all.filter((each): each is Located<string> => typeof each.value === "string");
}
