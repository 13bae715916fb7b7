// A statement's words, nested by their brackets. SQLite tells where a column comes from, but nothing of an expression.
import { keywordOf, type Token, tokenize } from "toolwright/internal/compiler";

/** A list stands for a pair of brackets. */
export type Part = Token | Part[];

export function nest(text: string): Part[] {
  const open: Part[][] = [[]];
  for (const token of tokenize(text, "sqlite")) {
    const word = keywordOf(token);
    if (word === ")" && open.length > 1) open.pop();
    else if (word !== "(") open.at(-1)!.push(token);
    else {
      const inner: Part[] = [];
      open.at(-1)!.push(inner);
      open.push(inner);
    }
  }
  return open[0]!;
}

export function wordOf(part: Part | undefined): string {
  return Array.isArray(part) ? "" : keywordOf(part);
}

export function tokenOf(part: Part | undefined): Token | undefined {
  return Array.isArray(part) ? undefined : part;
}

export function tokensIn(parts: readonly Part[]): Token[] {
  return parts.flatMap((part) => (Array.isArray(part) ? tokensIn(part) : part));
}

export function splitAtCommas(parts: readonly Part[]): Part[][] {
  const items: Part[][] = [[]];
  for (const part of parts) {
    if (wordOf(part) === ",") items.push([]);
    else items.at(-1)!.push(part);
  }
  return items;
}

/** What stands between RETURNING, or else SELECT, and the next clause. */
export function resultListOf(parts: readonly Part[]): Part[] {
  const words = parts.map(wordOf);
  const keyword = words.includes("returning") ? words.indexOf("returning") : words.indexOf("select");
  if (keyword < 0) return [];
  const start = keyword + (/^(distinct|all)$/.test(words[keyword + 1]!) ? 2 : 1);
  const endsList = (word: string, index: number): boolean =>
    index >= start &&
    /^(from|where|group|having|order|limit|union|intersect|except|;)$/.test(word) &&
    words[index - 1] !== "distinct";
  const end = words.findIndex(endsList);
  return parts.slice(start, end < 0 ? undefined : end);
}

export function isQuery(part: Part | undefined): part is Part[] {
  return Array.isArray(part) && /^(select|with|values)$/.test(wordOf(part[0]));
}
