/** Counted in characters, as Lisp counts them: one outside the basic plane is one, though it takes two indexes. */
export interface Position {
  /** From 0. */
  offset: number;
  /** From 1. */
  line: number;
  /** From 1. */
  column: number;
}

/** Turns indexes into a text into lines and columns. A line ends with a line feed. */
export class Lines {
  readonly #starts = [0];
  #pairs: number[] | undefined;

  constructor(private readonly text: string) {
    for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) this.#starts.push(at + 1);
  }

  /** A final line break begins no line. */
  get count(): number {
    return this.#starts.length - (this.#starts.at(-1) === this.text.length ? 1 : 0);
  }

  lineAt(index: number): number {
    return countBelow(this.#starts, index + 1);
  }

  positionAt(index: number): Position {
    const line = this.lineAt(index);
    const offset = this.#charactersBefore(index);
    return { offset, line, column: offset - this.#charactersBefore(this.startOf(line)) + 1 };
  }

  /** The index of a line's first character, or the text's length for a line past the end. */
  startOf(line: number): number {
    return this.#starts[line - 1] ?? this.text.length;
  }

  /** A line without its line break. */
  textOf(line: number): string {
    return this.text.slice(this.startOf(line), this.startOf(line + 1)).replace(/\r?\n$/, "");
  }

  #charactersBefore(index: number): number {
    this.#pairs ??= Array.from(this.text.matchAll(/[\ud800-\udbff][\udc00-\udfff]/g), (pair) => pair.index);
    return index - countBelow(this.#pairs, index);
  }
}

function countBelow(sorted: readonly number[], bound: number): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (sorted[middle]! < bound) low = middle + 1;
    else high = middle;
  }
  return low;
}
