import type { Node, Tree } from "toolwright/parsers/lisp";

/**
 * From one form in the first column to the next. A misplaced parenthesis can split a form into several, or join
 * several, but seldom across such a boundary.
 */
export interface Region {
  start: number;
  end: number;
  nodes: Node[];
}

/** The regions that hold a problem, in the order of the text. */
export function troubledRegions({ text, children, problems }: Tree): Region[] {
  if (problems.length === 0) return [];
  const regions: Region[] = [];
  for (const node of children) {
    const last = regions.at(-1);
    if (!last || (node.isForm && text[node.start - 1] === "\n"))
      regions.push({ start: node.start, end: node.end, nodes: [node] });
    else {
      last.nodes.push(node);
      last.end = node.end;
    }
  }
  const offsets = problems.map((problem) => problem.offset).toSorted((a, b) => a - b);
  let next = 0;
  return regions.filter(({ end }) => {
    const first = next;
    while (next < offsets.length && offsets[next]! < end) next++;
    return next > first;
  });
}

/** Each node and all that it holds, in the order of the text. */
export function* descendants(nodes: readonly Node[]): Generator<Node> {
  const pending = nodes.toReversed();
  for (let node = pending.pop(); node; node = pending.pop()) {
    yield node;
    for (const child of node.children.toReversed()) pending.push(child);
  }
}

/** Whether the parser stopped at one of its limits. */
export function isCutShort({ problems: [first] }: Tree): boolean {
  return first?.kind === "too-deep" || first?.kind === "too-large";
}
