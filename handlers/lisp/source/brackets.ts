// Square and curly brackets are part of a symbol to Lisp, but one without a partner is usually a slip for a parenthesis.
import { Lines, type Node } from "toolwright/parsers/lisp";
import { descendants } from "./regions.js";

const PARTNERS: Record<string, string> = { "(": ")", "[": "]", "{": "}" };
const BRACKET_OR_ESCAPE = /\\[^]|\|(?:\\[^]|[^\\|])*\||([[\]{}])/g;

export interface StrayBracket {
  kind: "mismatch" | "extra-close" | "unclosed";
  offset: number;
  expected: string | null;
  found: string | null;
}

export function findStrayBracket(nodes: readonly Node[]): StrayBracket | undefined {
  if (!nodes.some((node) => /[[\]{}]/.test(node.text))) return undefined;
  const open: { closer: string; offset: number }[] = [];
  for (const [found, offset] of delimiters(nodes)) {
    const closer = PARTNERS[found];
    if (closer) open.push({ closer, offset });
    else {
      const expected = open.pop()?.closer ?? null;
      if (expected ? expected !== found : found !== ")")
        return { kind: expected ? "mismatch" : "extra-close", offset, expected, found };
    }
  }
  const unclosed = open.find(({ closer }) => closer !== ")");
  return unclosed && { kind: "unclosed", offset: unclosed.offset, expected: unclosed.closer, found: null };
}

function* delimiters(nodes: readonly Node[]): Generator<[string, number]> {
  for (const { kind, start, token } of descendants(nodes)) {
    if (kind === "list" || kind === "vector") yield ["(", start];
    else if (kind === "close") yield [")", start];
    else if (kind === "atom" || kind === "dispatch") {
      for (const match of token.matchAll(BRACKET_OR_ESCAPE)) if (match[1]) yield [match[1], start + match.index];
    }
  }
}

/** A clause, without the position. */
export function describeBracket({ expected, found }: StrayBracket): string {
  if (!found) return `a bracket has no "${expected}"`;
  return expected ? `"${found}" stands where "${expected}" is expected` : `"${found}" has nothing to close`;
}

/** For forms of `text` that parse. */
export function bracketWarning(text: string, nodes: readonly Node[]): string | undefined {
  const stray = findStrayBracket(nodes);
  if (!stray) return undefined;
  const line = new Lines(text).lineAt(stray.offset);
  return `On line ${line}, ${describeBracket(stray)}. Lisp reads square and curly brackets as part of a symbol.`;
}
