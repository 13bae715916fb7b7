// New text takes the line breaks of the file that it joins.
import { parse } from "toolwright/parsers/lisp";
import { descendants } from "./regions.js";

export class LineBreaks {
  /** The ending of most lines. */
  readonly usual: "\n" | "\r\n";
  readonly #isMixed: boolean;

  constructor(fileText: string) {
    let [all, paired] = [0, 0];
    for (let at = fileText.indexOf("\n"); at >= 0; at = fileText.indexOf("\n", at + 1)) {
      all++;
      if (fileText[at - 1] === "\r") paired++;
    }
    this.usual = paired * 2 > all ? "\r\n" : "\n";
    this.#isMixed = paired > 0 && paired < all;
  }

  /** `added`, as it should be written. `before` is the text from the start of its form up to it. */
  conform(added: string, before = ""): string {
    // In a mixed file, a sender who spells out CRLF has chosen each ending.
    if (!added.includes("\n") || (this.#isMixed && added.includes("\r\n"))) return added;
    // A break in a literal is part of its value. Only where every line has CRLF is that plainly the file's convention.
    const convertsStrings = this.usual === "\r\n" && !this.#isMixed;
    let conformed = "";
    for (const { kind, start, token } of descendants(parse(before + added).children)) {
      const part = token.slice(Math.max(0, before.length - start));
      const isLayout = kind === "space" || kind === "blockComment" || (kind === "string" && convertsStrings);
      conformed += isLayout ? part.replace(/\r?\n/g, this.usual) : part;
    }
    return conformed;
  }
}
