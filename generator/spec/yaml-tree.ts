// The syntax tree of a YAML file, and places in it.
import { nestsDeeperThan } from "toolwright/internal/compiler";
import {
  type Alias,
  Lexer,
  isAlias,
  isMap,
  isScalar,
  isSeq,
  type Pair,
  type ParsedNode,
  parseAllDocuments,
  visit,
  type YAMLError,
} from "yaml";
import type { Place } from "./diagnostics.js";
import type { Origin, Step } from "./located.js";
import type { SourceFile } from "./source-file.js";

export type YamlPair = Pair<ParsedNode, ParsedNode | null>;

export interface YamlTree {
  contents: ParsedNode | null;
  faults: YAMLError[];
  /** What each alias stands for. */
  targets: Map<Alias, ParsedNode | undefined>;
}

/** The parser takes quadratic time over brackets that nest deeply. The lexer does not, and is asked only in doubt. */
export function bracketsNestDeeperThan(text: string, limit: number): boolean {
  if (!nestsDeeperThan(text, limit)) return false;
  let depth = 0;
  for (const token of new Lexer().lex(text)) {
    if (token === "[" || token === "{") depth++;
    else if (token === "]" || token === "}") depth--;
    if (depth > limit) return true;
  }
  return false;
}

export function parseTrees(text: string): YamlTree[] {
  // The core schema holds even under a `%YAML 1.1` line, so that `no` and `on` stay words.
  const options = { schema: "core", resolveKnownTags: false, merge: false, uniqueKeys: false, prettyErrors: false };
  return parseAllDocuments(text, options).map((document) => {
    const faults = [...document.errors, ...document.warnings];
    const anchors = new Map<string, ParsedNode>();
    const targets: YamlTree["targets"] = new Map();
    if (faults.length === 0 && text.includes("*")) {
      visit(document, {
        Node(_, node) {
          if (isAlias(node)) targets.set(node, anchors.get(node.source));
          else if (node.anchor) anchors.set(node.anchor, node as ParsedNode);
        },
      });
    }
    return { contents: document.contents, faults, targets };
  });
}

export function isMergeKey(key: ParsedNode): boolean {
  return isScalar(key) && key.type === "PLAIN" && key.value === "<<";
}

/** A key is its spelling, so that `1.10:` is not `1.1`. */
export function keyText(key: ParsedNode | null | undefined): string | undefined {
  if (!isScalar(key)) return undefined;
  return typeof key.value === "string" ? key.value : key.source;
}

/** Trees are large, so a file's are dropped once read, and parsed again if a place is needed. */
export function originOf(file: SourceFile, tree: () => YamlTree): Origin {
  return { file, broken: new Set(), find: (steps, wantsKey) => find(file, tree(), steps, wantsKey) };
}

function find(file: SourceFile, tree: YamlTree, steps: readonly Step[], wantsKey: boolean): Place {
  let node = tree.contents;
  let key: ParsedNode | undefined;
  let isExact = true;
  for (const step of steps) {
    const holder = follow(tree, node);
    const pair = findPair(tree, holder, String(step), []);
    const item = isSeq(holder) ? holder.items[Number(step)] : undefined;
    isExact = pair !== undefined || item !== undefined;
    if (!isExact) break;
    [key, node] = pair ? [pair.key, pair.value] : [undefined, item!];
  }
  const value = follow(tree, node);
  // A block starts on the line after its key, which says better what is meant.
  const isBlock = (isMap(value) || isSeq(value)) && !value.flow;
  const shown = wantsKey || !isExact || isBlock ? (key ?? value) : (value ?? key);
  return file.placeAt(shown?.range[0] ?? 0, shown?.range[1]);
}

export function follow(tree: YamlTree, node: ParsedNode | null | undefined): ParsedNode | undefined {
  return (isAlias(node) ? tree.targets.get(node) : node) ?? undefined;
}

const pairsByName = new WeakMap<object, Map<string | undefined, YamlPair>>();

export function findPair(
  tree: YamlTree,
  map: ParsedNode | undefined,
  name: string,
  open: ParsedNode[],
): YamlPair | undefined {
  if (!isMap(map) || open.includes(map)) return undefined;
  if (!pairsByName.has(map))
    pairsByName.set(map, new Map(map.items.toReversed().map((pair) => [keyText(pair.key), pair])));
  const own = pairsByName.get(map)!.get(name);
  if (own) return own;
  for (const pair of map.items.filter(({ key }) => isMergeKey(key))) {
    const merged = follow(tree, pair.value);
    for (const source of isSeq(merged) ? merged.items : [merged]) {
      const found = findPair(tree, follow(tree, source), name, [...open, map]);
      if (found) return found;
    }
  }
  return undefined;
}
