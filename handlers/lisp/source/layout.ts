// Where an insertion or a deletion falls among the spaces and comments around a form. Deleting a form that was just
// inserted takes away exactly what the insertion added.
import type { Node } from "toolwright/parsers/lisp";
import type { Content } from "./content.js";
import type { Definition } from "./definitions.js";
import type { Source } from "./source-file.js";

export interface Splice {
  start: number;
  end: number;
  text: string;
}

const SEPARATOR = /^\r?\n\r?\n([ \t]*)$/;

const isComment = (node: Node | undefined): boolean => node?.kind === "comment" || node?.kind === "blockComment";
const breaksIn = (node: Node | undefined): number => (node?.kind === "space" ? node.token.split("\n").length - 1 : 0);

/** Two characters that could be read as one symbol are kept apart. */
const spaceBetween = (left = " ", right = " "): string => (/[\s()";]/.test(left + right) ? "" : " ");

/** A form among its siblings. */
export class Layout {
  readonly #siblings: readonly Node[];
  /** Indexes of the form, of the first comment attached above it, and of the last one that trails it. */
  readonly #at: number;
  readonly #first: number;
  readonly #last: number;

  constructor(
    private readonly source: Source,
    whole: Definition["whole"],
    private readonly lineBreak: string,
  ) {
    let siblings = source.tree.children;
    while (!siblings.includes(whole)) siblings = siblings.find((node) => node.end > whole.start)!.children;
    this.#siblings = siblings;
    this.#at = this.#first = this.#last = siblings.indexOf(whole);
    for (let index = this.#at - 1; index >= 0; index--) {
      const node = siblings[index]!;
      if (this.#isOwnLineComment(index) && !this.#isFileHeader(node)) this.#first = index;
      else if (node.kind !== "space" || breaksIn(node) > 1) break;
    }
    for (let index = this.#at + 1; index < siblings.length; index++) {
      const node = siblings[index]!;
      if (isComment(node)) this.#last = index;
      else if (node.kind !== "space" || breaksIn(node) > 0) break;
    }
  }

  replace(target: Node, content: Content): Splice {
    return {
      start: target.start,
      end: target.end,
      text: this.#parted(target.start, content) + this.#sealed(content, target.end),
    };
  }

  insertBefore(content: Content): Splice {
    const { start } = this.#siblings[this.#first]!;
    return { start, end: start, text: this.#parted(start, content) + content.text + this.#separator(start) };
  }

  insertAfter(content: Content): Splice {
    const { end } = this.#siblings[this.#last]!;
    return { start: end, end, text: this.#separator(this.#siblings[this.#at]!.start) + this.#sealed(content, end) };
  }

  delete(): Splice {
    const siblings = this.#siblings;
    const { start } = siblings[this.#at]!;
    const { end } = siblings[this.#last]!;
    const [above, below] = [siblings[this.#at - 1], siblings[this.#last + 1]];
    const cut = (from: number, to: number): Splice => ({ start: from, end: to, text: "" });
    const followsComment = siblings[this.#at - 2]?.kind === "comment";
    const endsLine = this.#endsLine(end);
    // Taking the gap above must not pull code into a comment, nor hang a heading on the next form.
    const mayJoinAbove = above?.kind === "space" && (endsLine || !followsComment);
    if (mayJoinAbove && SEPARATOR.test(above.token) && !this.#isOwnLineComment(this.#at - 2))
      return cut(above.start, end);
    const nextIndentation = below?.kind === "space" ? SEPARATOR.exec(below.token)?.[1] : undefined;
    if (this.#first === this.#at && nextIndentation === this.#indentation(start)) return cut(start, below!.end);

    const lineStart = this.#lineStart(start);
    if (endsLine && this.#startsLine(start)) {
      const { lines } = this.source;
      return cut(lineStart, lines.startOf(lines.lineAt(end) + 1));
    }
    if (mayJoinAbove && (endsLine || below?.kind === "close")) return cut(above.start, end);
    return cut(start, below?.kind === "space" && !endsLine ? below.end : end);
  }

  /** Leaves one blank line on each side of a top-level form and its comments, and none at the ends of the file. */
  spacedAbove(): Splice {
    return this.#spaced(this.#first - 1, this.#siblings[this.#first]!.start);
  }

  spacedBelow(): Splice {
    return this.#spaced(this.#last + 1, this.#siblings[this.#last]!.end);
  }

  #spaced(index: number, edge: number): Splice {
    const gap = this.#siblings[index];
    const { start, end } = gap?.kind === "space" ? gap : { start: edge, end: edge };
    return evenGap(this.source.text, start, end, this.lineBreak);
  }

  #lineStart(index: number): number {
    const { lines, text } = this.source;
    return lines.startOf(lines.lineAt(index)) || (text.startsWith("\ufeff") ? 1 : 0);
  }

  #startsLine(index: number): boolean {
    return this.source.text.slice(this.#lineStart(index), index).trim() === "";
  }

  #endsLine(index: number): boolean {
    const restOfLine = /[ \t\r]*(\n|$)/y;
    restOfLine.lastIndex = index;
    return restOfLine.test(this.source.text);
  }

  #isOwnLineComment(index: number): boolean {
    return isComment(this.#siblings[index]) && this.#startsLine(this.#siblings[index]!.start);
  }

  /** These work only on the first lines of a file. */
  #isFileHeader(comment: Node): boolean {
    return this.source.lines.lineAt(comment.start) <= 2 && /^#!|-\*-/.test(comment.token);
  }

  #indentation(index: number): string {
    return this.source.text.slice(this.#lineStart(index), index).replace(/[^\t]/gu, " ");
  }

  #separator(alignedWith: number): string {
    return this.lineBreak + this.lineBreak + this.#indentation(alignedWith);
  }

  /** A comment at the end of the content must not swallow the rest of the line. */
  #sealed(content: Content, before: number): string {
    if (content.endsInComment) return content.text + (this.#endsLine(before) ? "" : this.lineBreak);
    return content.text + spaceBetween(content.text.at(-1), this.source.text[before]);
  }

  #parted(after: number, content: Content): string {
    return spaceBetween(this.source.text[after - 1], content.text[0]);
  }
}

/** The spaces from `start` to `end` at top level, as one blank line. */
export function evenGap(text: string, start: number, end: number, lineBreak: string): Splice {
  if (start === 0) return { start, end, text: text.startsWith("\ufeff") ? "\ufeff" : "" };
  const indentation = /\n([ \t]*)$/.exec(text.slice(start, end))?.[1] ?? "";
  return { start, end, text: end === text.length ? lineBreak : lineBreak + lineBreak + indentation };
}
