import { Token } from "./lexer.js";
import type { Tape } from "./tape.js";

/**
 * - `atom`: a symbol, a number, a dot, `#:name`, `#*101` or `#1#`.
 * - `prefix`: a quote, backquote, comma, `#'`, `#.`, `#1=`, `#S`, `#P`, `#C`, `#2A` or `package::`, with its form.
 * - `feature`: `#+` or `#-`, with its test and its form.
 * - `dispatch`: a `#` macro that is not standard, with the form that touches it.
 * - `close`: the last child of a closed list or vector, or a surplus parenthesis at top level.
 * - `unread`: all the text from where it became too deep or too large.
 */
export type NodeKind = keyof typeof Token;

const KINDS = Object.keys(Token) as NodeKind[];

/** A view of a parsed form, comment or space. Offsets are indexes into the text, and `end` is exclusive. */
export class Node {
  readonly kind: NodeKind;
  readonly start: number;
  readonly end: number;
  readonly #tape: Tape;
  readonly #entry: number;
  #children: Node[] | undefined;
  #forms: Node[] | undefined;

  constructor(tape: Tape, entry: number) {
    this.kind = KINDS[tape.tokens[entry]!]!;
    this.start = tape.startOf(entry);
    this.end = tape.startOf(tape.afters[entry]!);
    this.#tape = tape;
    this.#entry = entry;
  }

  /** The text before the first child, such as `(` or `#'`. For a node with no children, all of it. */
  get token(): string {
    return this.#tape.text.slice(this.start, this.#tape.startOf(this.#entry + 1));
  }

  get text(): string {
    return this.#tape.text.slice(this.start, this.end);
  }

  /** Whether the reader makes an object of it. */
  get isForm(): boolean {
    return this.#tape.tokens[this.#entry]! >= Token.atom;
  }

  /** Everything after the token, with spaces, comments and the closing parenthesis. */
  get children(): readonly Node[] {
    return (this.#children ??= nodesBetween(this.#tape, this.#entry + 1, this.#tape.afters[this.#entry]!));
  }

  /** The children that are forms. */
  get forms(): readonly Node[] {
    return (this.#forms ??= this.children.filter((child) => child.isForm));
  }

  /** The first of `forms`, without the cost of the others. */
  get firstForm(): Node | undefined {
    const { tokens, afters } = this.#tape;
    for (let entry = this.#entry + 1; entry < afters[this.#entry]!; entry++) {
      if (tokens[entry]! >= Token.atom) return new Node(this.#tape, entry);
    }
    return undefined;
  }
}

export function nodesBetween(tape: Tape, first: number, after: number): Node[] {
  const nodes: Node[] = [];
  for (let entry = first; entry < after; entry = tape.afters[entry]!) nodes.push(new Node(tape, entry));
  return nodes;
}

/** The tokens of a tree or a node, joined. */
export function print(tree: { readonly token?: string; readonly children: readonly Node[] }): string {
  return (tree.token ?? "") + tree.children.map(print).join("");
}
