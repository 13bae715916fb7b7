import type { Token } from "./lexer.js";

/**
 * A tree as flat arrays, with one entry for each token in the order of the text. The entry of a list or a prefix also
 * stands for the whole form that it begins. With no object for each token, parsing makes no work for the collector.
 */
export class Tape {
  length = 0;
  tokens: Uint8Array;
  /** A token ends where the next one starts. */
  starts: Int32Array;
  /** The first entry that is not part of this entry's form. */
  afters: Int32Array;

  constructor(readonly text: string) {
    const likelyLength = 16 + (text.length >> 2);
    this.tokens = new Uint8Array(likelyLength);
    this.starts = new Int32Array(likelyLength);
    this.afters = new Int32Array(likelyLength);
  }

  add(token: Token, start: number): number {
    if (this.length === this.tokens.length) this.#grow();
    const entry = this.length++;
    this.tokens[entry] = token;
    this.starts[entry] = start;
    this.afters[entry] = entry + 1;
    return entry;
  }

  startOf(entry: number): number {
    return entry < this.length ? this.starts[entry]! : this.text.length;
  }

  #grow(): void {
    const { tokens, starts, afters, length } = this;
    (this.tokens = new Uint8Array(length * 2)).set(tokens);
    (this.starts = new Int32Array(length * 2)).set(starts);
    (this.afters = new Int32Array(length * 2)).set(afters);
  }
}
