// Infers closing parentheses as parinfer's indent mode does: a line belongs to each list that opens to its left.
import type { Node, Tree } from "toolwright/parsers/lisp";
import { type Region, troubledRegions } from "./regions.js";

const TAB_WIDTH = 8;

/** A change to the closing parentheses that end a line. */
export interface Change {
  /** Where parentheses are added, and how many. */
  at: number;
  added: number;
  /** The indexes of those that go. */
  removed: number[];
}

/** A form that its indentation and its parentheses put in different lists. Lists are given by index. */
export interface Move {
  form: number;
  from: number | undefined;
  to: number | undefined;
}

export interface Inference {
  changes: Change[];
  moves: Move[];
  /** The indentation contradicts more of the parentheses than the imbalance explains. */
  isDoubtful: boolean;
}

/** Only regions that are out of balance are touched, so odd indentation elsewhere does no harm. */
export function inferParentheses(tree: Tree): Inference {
  const problems = tree.problems.filter(({ kind }) => kind === "unclosed" || kind === "extra-close");
  const parts = troubledRegions({ ...tree, problems }).map((region) => new RegionReader().read(region));
  return {
    changes: parts.flatMap((part) => part.changes),
    moves: parts.flatMap((part) => part.moves),
    isDoubtful: parts.some((part) => part.isDoubtful),
  };
}

/** `base` is the index at which `text` starts in the text that the changes are for. */
export function applyChanges(text: string, changes: readonly Change[], base = 0): string {
  let [repaired, copied] = ["", 0];
  for (const { at, added, removed } of changes) {
    for (const index of added > 0 ? [at] : removed) {
      repaired += text.slice(copied, index - base) + ")".repeat(added);
      copied = index - base + (added > 0 ? 0 : 1);
    }
  }
  return repaired + text.slice(copied);
}

class RegionReader {
  readonly #inference: Inference = { changes: [], moves: [], isDoubtful: false };
  /** The open lists by indentation, and by the parentheses as written. */
  readonly #inferred: { start: number; column: number }[] = [];
  readonly #written: number[] = [];
  /** The closing parentheses since the last other token of code. */
  #trail: number[] = [];
  #codeEnd = 0;
  #column = 0;
  #line = 0;
  #isLineStart = true;

  read(region: Region): Inference {
    for (const node of region.nodes) this.#visit(node);
    this.#endLine(0);
    const { changes } = this.#inference;
    const adds = changes.some((change) => change.added > 0);
    if (adds && changes.some((change) => change.added === 0)) this.#inference.isDoubtful = true;
    return this.#inference;
  }

  /** `anchor` is the column of a prefix on the same line, from which the lines of its form are indented. */
  #visit(node: Node, anchor?: number): void {
    const column = anchor ?? this.#column;
    const line = this.#line;
    const { kind, token } = node;
    if (kind === "close") this.#trail.push(node.start);
    else if (node.isForm) {
      if (this.#isLineStart) this.#startLine(node);
      else this.#keepTrail();
    }
    const isList = kind === "list" || kind === "vector";
    if (isList) {
      this.#inferred.push({ start: node.start, column });
      this.#written.push(node.start);
    }
    this.#pass(token);
    if (node.isForm || kind === "close") {
      this.#codeEnd = node.start + token.length;
      this.#isLineStart = false;
    }
    for (const child of node.children) this.#visit(child, !isList && this.#line === line ? column : undefined);
  }

  #pass(token: string): void {
    for (const character of token) {
      if (character === "\n") {
        this.#column = 0;
        this.#line++;
        this.#isLineStart = true;
      } else this.#column += character === "\t" ? TAB_WIDTH - (this.#column % TAB_WIDTH) : 1;
    }
  }

  #startLine(node: Node): void {
    this.#endLine(this.#column);
    const [from, to] = [this.#written.at(-1), this.#inferred.at(-1)?.start];
    const { moves } = this.#inference;
    if (from !== to && !(moves.length > 0 && moves.at(-1)!.from === from && moves.at(-1)!.to === to))
      moves.push({ form: node.start, from, to });
  }

  /** Closes each list that a next line with this indentation is not part of. */
  #endLine(indentation: number): void {
    let needed = 0;
    for (; (this.#inferred.at(-1)?.column ?? -1) >= indentation; needed++) this.#inferred.pop();
    const present = this.#trail.length;
    if (needed !== present) {
      const removed = this.#trail.slice(needed);
      this.#inference.changes.push({ at: removed[0] ?? this.#codeEnd, added: Math.max(0, needed - present), removed });
    }
    this.#written.length = Math.max(0, this.#written.length - present);
    this.#trail = [];
  }

  /** Parentheses in the middle of a line stay, so they must go on closing the lists that they did. */
  #keepTrail(): void {
    for (let count = this.#trail.length; count > 0; count--) {
      const [inferred, written] = [this.#inferred.pop(), this.#written.pop()];
      if (!inferred || inferred.start !== written) this.#inference.isDoubtful = true;
    }
    this.#trail = [];
  }
}
