// The lossless Common Lisp parser, as `toolwright/parsers/lisp`.
export { Lines, type Position } from "./lines.js";
export { MAX_NESTING, type ParseOptions, parse, type Tree } from "./parse.js";
export type { Problem } from "./problems.js";
export { headOf, symbolName } from "./symbols.js";
export { type Node, type NodeKind, print } from "./tree.js";
