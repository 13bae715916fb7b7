import type { Node } from "./tree.js";

const PARTS = /\\([^])|\|((?:\\[^]|[^\\|])*)\||(:)|[^\\|:]+/g;

/** The name that the standard reader gives an atom: in upper case but for escapes, and without its package. */
export function symbolName(node: Node | undefined): string | undefined {
  if (node?.kind !== "atom") return undefined;
  const { token } = node;
  if (!token.includes("|") && !token.includes("\\")) return token.slice(token.lastIndexOf(":") + 1).toUpperCase();
  let name = "";
  for (const [plain, escaped, barred, colon] of token.matchAll(PARTS)) {
    name = colon ? "" : name + (escaped ?? barred?.replace(/\\([^])/g, "$1") ?? plain.toUpperCase());
  }
  return name;
}

/** The name of the symbol that a list starts with. */
export function headOf(node: Node | undefined): string | undefined {
  return node?.kind === "list" ? symbolName(node.firstForm) : undefined;
}
