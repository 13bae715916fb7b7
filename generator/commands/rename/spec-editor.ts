// Edits the text of specs, where a printer would lose their layout.
import { isAlias, isMap, isScalar, isSeq, type ParsedNode, parse } from "yaml";
import type { Located } from "../../spec/located.js";
import { findPair, follow, parseTrees, type YamlTree } from "../../spec/yaml-tree.js";
import { type Edits, Refusal } from "./edits.js";

interface Found {
  file: string;
  key?: ParsedNode;
  value: ParsedNode;
  /** Anchors that make the key, or the value, a part of other places too. */
  keyAnchor?: string;
  valueAnchor?: string;
}

export class SpecEditor {
  readonly #trees = new Map<string, YamlTree[]>();
  /** Those under which something has been changed. */
  readonly anchors = new Set<string>();

  constructor(private readonly edits: Edits) {}

  renameKey(at: Located, name: string): void {
    const { file, key, keyAnchor } = this.#find(at);
    if (keyAnchor) this.anchors.add(keyAnchor);
    if (!isScalar(key)) throw sharedBy(at, isAlias(key) ? key.source : "");
    this.#spell(file, key, name);
  }

  setText(at: Located, text: string): void {
    const { file, value, valueAnchor } = this.#find(at);
    if (valueAnchor) this.anchors.add(valueAnchor);
    this.#spell(file, value, text);
  }

  /** Replaces inside a text as it is written, so that its quotes and line breaks stay. */
  replaceIn(at: Located, pattern: RegExp, text: string, isMeant = (_offset: number): boolean => true): void {
    if (typeof at.value !== "string" || at.value.search(pattern) < 0) return;
    const { file, value, valueAnchor } = this.#find(at);
    if (valueAnchor) this.anchors.add(valueAnchor);
    const [start, end] = value.range;
    const inValue = Array.from(at.value.matchAll(pattern), (match) => match.index);
    const written = [...this.edits.textOf(file).slice(start, end).matchAll(pattern)];
    for (const match of written.filter((_, index) => isMeant(inValue[index] ?? -1)))
      this.edits.replace(file, start + match.index, start + match.index + match[0].length, text);
  }

  /** Adds `old` to the `aliases` of a tool or a field. If `name` is among them, it takes that one's place. */
  addAlias(holder: Located, old: string, name: string): void {
    const list = holder.at("aliases");
    if (list.value === undefined) return this.addMember(holder, "aliases", `[${scalar(old)}]`);
    const { file, value } = this.#own(list);
    const earlier = (list.items() as Located[]).find((item) => item.value === name);
    if (earlier) this.#spell(file, this.#own(earlier).value, old);
    else if (isSeq(value)) this.#append(file, value, value.items.at(-1), value.flow ? scalar(old) : `- ${scalar(old)}`);
  }

  /** `text` is YAML. A type that is only a name becomes a mapping. */
  addMember(holder: Located, key: string, text: string): void {
    const { file, value } = this.#own(holder);
    const member = `${scalar(key)}: ${text}`;
    if (isMap(value)) {
      // A block may be long, so the member goes near its start.
      const pair = value.flow ? value.items.at(-1) : value.items[0];
      return this.#append(file, value, pair?.value ?? pair?.key, member);
    }
    const [start, end] = value.range;
    const written = this.edits.textOf(file).slice(start, end).trimEnd();
    const type =
      typeof holder.value !== "string" || /^(["'].*|[\w .|-]+)$/.test(written) ? written : JSON.stringify(holder.value);
    this.edits.replace(file, start, start + written.length, `{ type: ${type}, ${member} }`);
  }

  #append(file: string, collection: ParsedNode, after: ParsedNode | undefined, text: string): void {
    const source = this.edits.textOf(file);
    const [start] = collection.range;
    if (!after) return this.edits.replace(file, start + 1, start + 1, text);
    const end = source.slice(0, after.range[1]).trimEnd().length;
    if ("flow" in collection && collection.flow) return this.edits.replace(file, end, end, `, ${text}`);
    const lineEnd = end + source.slice(end).search(/\r?\n|$/);
    const indent = " ".repeat(start - source.lastIndexOf("\n", start) - 1);
    this.edits.replace(file, lineEnd, lineEnd, `${/\r?\n/.exec(source)?.[0] ?? "\n"}${indent}${text}`);
  }

  #spell(file: string, { range: [start, end] }: ParsedNode, text: string): void {
    const quote = /^["']/.exec(this.edits.textOf(file).slice(start, end))?.[0];
    const spelled = quote === "'" ? `'${text.replaceAll("'", "''")}'` : quote ? JSON.stringify(text) : scalar(text);
    this.edits.replace(file, start, end, spelled);
  }

  /** A value that nothing else shares. */
  #own(at: Located): Found {
    const found = this.#find(at);
    if (found.valueAnchor !== undefined) throw sharedBy(at, found.valueAnchor);
    return found;
  }

  #find(at: Located): Found {
    const file = at.origin.file.path;
    if (!this.#trees.has(file)) this.#trees.set(file, parseTrees(this.edits.textOf(file)));
    const found = this.#trees
      .get(file)!
      .map((tree) => walk(tree, at.steps))
      .find(Boolean);
    if (!found) throw new Refusal(`${at.place.file}:${at.place.line} cannot be edited. Rename it by hand.`);
    return { file, ...found };
  }
}

function walk(tree: YamlTree, steps: readonly string[]): Omit<Found, "file"> | undefined {
  const used = new Set(tree.targets.values());
  const anchorOf = (node: ParsedNode | undefined): string | undefined => (used.has(node) ? node?.anchor : undefined);
  let found: Omit<Found, "file"> | undefined = tree.contents ? { value: tree.contents } : undefined;
  for (const step of steps) {
    const holder: ParsedNode | undefined = found?.value;
    const pair = findPair(tree, holder, step, []);
    const value = follow(tree, isSeq(holder) ? holder.items[Number(step)] : pair?.value);
    if (!found || !value) return undefined;
    const isMerged = pair && isMap(holder) && !holder.items.includes(pair);
    const source = isMerged ? [...used].find((node) => isMap(node) && node.items.includes(pair)) : undefined;
    const keyAnchor: string | undefined = found.valueAnchor ?? source?.anchor;
    found = { key: pair?.key, value, keyAnchor, valueAnchor: keyAnchor ?? anchorOf(value) };
  }
  return found;
}

function sharedBy({ key: { place } }: Located, anchor: string): Refusal {
  return new Refusal(
    `${place.file}:${place.line} is shared through the anchor &${anchor}, so other places would change too. Write it out in full first.`,
  );
}

/** Text as YAML that holds inside brackets too. */
export function scalar(text: string): string {
  return /^[\w$][\w$.-]*\??$/.test(text) && parse(text, { schema: "core" }) === text ? text : JSON.stringify(text);
}
