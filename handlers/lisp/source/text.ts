// Small helpers for the text of results.
import type { Node } from "toolwright/parsers/lisp";
import { advance } from "../../shared/characters.js";

export function characterCount(text: string): number {
  return advance(text, 0, Infinity).count;
}

export function clip(text: string, most: number): string {
  const { end } = advance(text, 0, most);
  return end < text.length ? `${text.slice(0, end)}...` : text;
}

/** Models send a blank string for an argument that they mean to leave out. */
export function isGiven(argument: string | undefined): argument is string {
  return argument !== undefined && argument.trim() !== "";
}

/** A form without its comments, and with single spaces. For display and addresses, never for writing. */
export function oneLine(node: Node): string {
  const close = node.children.at(-1)?.kind === "close" ? ")" : "";
  return node.token + node.forms.map(oneLine).join(" ") + close;
}
