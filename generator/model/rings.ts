/**
 * The sets of nodes that all lead to each other, by each of their members. This is Kosaraju's algorithm, with no
 * recursion, since its input has passed no limit yet.
 */
export function findRings<Node>(starts: Iterable<Node>, nextOf: (node: Node) => Node[]): Map<Node, Set<Node>> {
  const earlier = new Map<Node, Node[]>();
  const [seen, finished] = [new Set<Node>(), [] as Node[]];
  const stack = [{ node: undefined as Node | undefined, left: [...starts] }];
  for (let top = stack.at(-1); top; top = stack.at(-1)) {
    const next = top.left.pop();
    if (next === undefined) {
      stack.pop();
      if (top.node !== undefined) finished.push(top.node);
      continue;
    }
    if (!earlier.has(next)) earlier.set(next, []);
    if (top.node !== undefined) earlier.get(next)!.push(top.node);
    if (!seen.has(next)) stack.push({ node: next, left: nextOf(next) });
    seen.add(next);
  }
  const rings = new Map<Node, Set<Node>>();
  for (const first of finished.toReversed()) {
    if (rings.has(first)) continue;
    const ring = new Set([first]);
    for (const node of ring) {
      rings.set(node, ring);
      for (const other of earlier.get(node)!) if (!rings.has(other)) ring.add(other);
    }
  }
  return rings;
}
