import type { Frame } from "./frame.js";

export interface NodeAddress {
  frame: Frame;
  backendNodeId: number;
}

/** One count for all tabs, so that a stale or misplaced reference never names some other element. */
let issued = 0;

/** The names that snapshots give to a tab's nodes. A node keeps its name while its document lasts. */
export class References {
  readonly #nodes = new Map<string, NodeAddress>();
  readonly #names = new Map<string, string>();

  /** The reference that a selector is, if it is one. No HTML element has such a name, so the `@` may be left out. */
  static parse(selector: string): string | undefined {
    return /^@?e\d+$/.test(selector) ? `@${selector.replace("@", "")}` : undefined;
  }

  nameOf(node: NodeAddress): string {
    const name = this.#names.get(keyOf(node)) ?? `@e${++issued}`;
    this.#names.set(keyOf(node), name);
    this.#nodes.set(name, node);
    return name;
  }

  find(name: string): NodeAddress | undefined {
    return this.#nodes.get(name);
  }

  forget(isGone: (frame: Frame) => boolean): void {
    for (const [name, node] of this.#nodes) {
      if (!isGone(node.frame)) continue;
      this.#nodes.delete(name);
      this.#names.delete(keyOf(node));
    }
  }
}

function keyOf({ frame, backendNodeId }: NodeAddress): string {
  return `${frame.id}:${backendNodeId}`;
}
