// YAML text to located data.
import { isExactNumeral, isObject, type JsonObject, setOwn } from "toolwright/internal/compiler";
import { type Alias, isAlias, isMap, isScalar, isSeq, type ParsedNode, type Scalar, type YAMLError } from "yaml";
import type { Cache } from "../shared/cache.js";
import { contentHash } from "../shared/files.js";
import type { Code, Diagnostics, Place } from "./diagnostics.js";
import { Located, type Origin, type Step } from "./located.js";
import { MAX_FILE_BYTES, type SourceFile } from "./source-file.js";
import type { SpecPart } from "./spec-validator.js";
import { checkStructure } from "./structure.js";
import {
  bracketsNestDeeperThan,
  isMergeKey,
  keyText,
  originOf,
  parseTrees,
  type YamlPair,
  type YamlTree,
} from "./yaml-tree.js";

const MAX_DEPTH = 200;
/** The search for a likely cause takes quadratic time, so it reads only this many characters on each side. */
const FAULT_CONTEXT_CHARACTERS = 200;
const BYTES_PER_NODE = 32;
/** Schemas often bound a number by a 64-bit limit, where the nearest double does as well. */
const MAY_ROUND = /^(exclusiveM|m)(in|ax)imum$/;

/** The documents of a file, or undefined if it cannot be read as YAML. With a `part`, each has been held to it. */
export function readYaml(
  file: SourceFile,
  diagnostics: Diagnostics,
  cache?: Cache,
  part?: SpecPart,
): Located[] | undefined {
  let trees: YamlTree[] | undefined;
  const originAt = (index: number): Origin => originOf(file, () => (trees ??= parseTrees(file.text))[index]!);
  const key = `${contentHash(file.text)} ${part}`;
  const cached = cache?.get(key) as string | undefined;
  const { reports } = diagnostics;
  const documents = cached
    ? (JSON.parse(cached) as { value?: unknown }[]).map(({ value }, index) => new Located(value, originAt(index)))
    : parseDocuments(file, diagnostics, originAt);
  if (part && !cached)
    for (const each of documents ?? []) if (each.value !== undefined) checkStructure(each, diagnostics, part);
  // It is kept as text, since later checks may mend the data.
  if (documents && !cached && diagnostics.reports === reports)
    cache?.keep(key, JSON.stringify(documents.map(({ value }) => ({ value }))));
  return documents?.filter(({ value }) => value !== undefined);
}

function parseDocuments(
  file: SourceFile,
  diagnostics: Diagnostics,
  originAt: (index: number) => Origin,
): Located[] | undefined {
  try {
    if (bracketsNestDeeperThan(file.text, MAX_DEPTH)) throw new RangeError("too deep");
    const parsed = parseTrees(file.text);
    const faults = parsed.flatMap((tree) => tree.faults);
    // The parser's later complaints about a line, and about the lines after it, mostly echo its first.
    let lastLine = -Infinity;
    for (const fault of faults.toSorted((a, b) => a.pos[0] - b.pos[0])) {
      const place = file.placeAt(...fault.pos);
      if (place.line > lastLine + 1) diagnostics.error(place, "yaml-syntax", describeFault(fault, place));
      lastLine = place.line;
    }
    if (faults.length > 0) return undefined;
    const budget = { bytes: MAX_FILE_BYTES };
    return parsed.map((tree, index) => {
      const root = new Located(undefined, originAt(index));
      return new Located(new Converter(tree, root, diagnostics, budget).document(), root.origin);
    });
  } catch (error) {
    if (error instanceof LimitExceeded) diagnostics.error(error.place, "too-large", error.message);
    else if (error instanceof RangeError)
      diagnostics.error(file.placeAt(0), "too-large", "This file is nested too deeply.");
    else throw error;
    return undefined;
  }
}

function describeFault({ code, message }: YAMLError, { source: line = "", column }: Place): string {
  const source = line.slice(Math.max(0, column - FAULT_CONTEXT_CHARACTERS), column + FAULT_CONTEXT_CHARACTERS);
  const stated = `${message.replace(/\.$/, "")}.`;
  if (/(^\s*|[:-])\u00a0/.test(source)) return `${stated} This line has a no-break space. Use a plain one.`;
  const placeholder = /[^\s,[]*\{\+?[A-Za-z_][\w.-]*\}[^\s,\]]*/.exec(source.replace(/"[^"]*"|'[^']*'/g, ""))?.[0];
  if (placeholder) return `YAML reads a placeholder's braces as a mapping. Put the text in quotes: "${placeholder}".`;
  if (/[{[].*\w\[\]/.test(source)) return `${stated} Inside { } or [ ], put a type such as "string[]" in quotes.`;
  if (code === "BLOCK_AS_IMPLICIT_KEY")
    return `${stated} Check the indentation, and put text that holds ": " in quotes.`;
  if (code === "TAB_AS_INDENT") return `${stated} Use spaces.`;
  return code === "BAD_SCALAR_START" || code === "TAG_RESOLVE_FAILED"
    ? `${stated} If it is text, put it in quotes.`
    : stated;
}

class LimitExceeded extends Error {
  constructor(
    readonly place: Place,
    message: string,
  ) {
    super(message);
  }
}

/** Makes plain data of one document. A part that has an error is left out. */
class Converter {
  readonly #steps: Step[] = [];
  readonly #aliases: Alias[] = [];

  constructor(
    private readonly tree: YamlTree,
    private readonly root: Located,
    private readonly diagnostics: Diagnostics,
    private readonly budget: { bytes: number },
  ) {}

  document(): unknown {
    const { contents } = this.tree;
    return isEmpty(contents) ? undefined : this.#convert(contents!);
  }

  #convert(node: ParsedNode): unknown {
    if (this.#steps.length > MAX_DEPTH)
      throw new LimitExceeded(this.#place(node), `This is nested more than ${MAX_DEPTH} deep.`);
    if (this.#aliases.length > 0) {
      this.budget.bytes -= BYTES_PER_NODE + (isScalar(node) ? node.source.length : 0);
      const outermost = this.#aliases[0] as Alias.Parsed;
      if (this.budget.bytes < 0)
        throw new LimitExceeded(this.#place(outermost), "This file's aliases expand to more than 16 MiB.");
    }
    if (isAlias(node)) return this.#expand(node);
    if (isMap(node)) return this.#mapping(node.items, node.flow === true);
    if (!isSeq(node)) return this.#scalar(node);
    return node.items.map((item, index) =>
      this.#within(index, () =>
        isEmpty(item) ? this.#report(item, "empty-value", "This item has no value.") : this.#convert(item),
      ),
    );
  }

  #expand(alias: Alias.Parsed): unknown {
    const target = this.tree.targets.get(alias);
    if (!target)
      return this.#report(alias, "yaml-syntax", `No anchor &${alias.source} comes before this alias in this file.`);
    if (this.#aliases.includes(alias)) {
      return this.#report(
        alias,
        "yaml-syntax",
        "This alias is inside its own anchor. For a recursive type, use a name from schemas.",
      );
    }
    this.#aliases.push(alias);
    const value = this.#convert(target);
    this.#aliases.pop();
    return value;
  }

  #mapping(pairs: readonly YamlPair[], isFlow: boolean): JsonObject {
    const data: JsonObject = {};
    const keys = new Map<string, ParsedNode>();
    for (const { key, value } of pairs) {
      const name = keyText(isAlias(key) ? this.tree.targets.get(key) : key);
      if (name === undefined)
        this.#report(key, "yaml-syntax", "A key must be text. Put text that has { } or [ ] in quotes.");
      else if (/\p{Cs}/u.test(name))
        this.#report(key, "bad-name", "This key holds half of a surrogate pair, which is no character.");
      else if (this.#steps.length === 0 && name.startsWith("x-")) continue;
      else if (isEmpty(value)) {
        const advice =
          isFlow && pairs.length === 1
            ? `If it is a placeholder, put it in quotes: "{${name}}".`
            : isFlow
              ? "Inside { }, put text that holds a comma or braces in quotes."
              : "Give it one, or remove it.";
        this.#within(name, () => this.#report(key, "empty-value", `"${name}" has no value. ${advice}`));
      } else if (isMergeKey(key)) this.#merge(data, value!);
      else if (keys.has(name)) this.diagnostics.duplicate(this.#place(key), this.#place(keys.get(name)!), `"${name}"`);
      else {
        keys.set(name, key);
        const member = this.#within(name, () => this.#convert(value!));
        if (member !== undefined) setOwn(data, name, member);
      }
    }
    return data;
  }

  #merge(data: JsonObject, node: ParsedNode): void {
    for (const source of [this.#convert(node)].flat()) {
      if (isObject(source)) {
        for (const [name, member] of Object.entries(source)) if (!Object.hasOwn(data, name)) setOwn(data, name, member);
      } else if (source !== undefined) this.#report(node, "yaml-syntax", "<< takes a mapping, or a list of mappings.");
    }
  }

  #scalar(node: Scalar.Parsed): unknown {
    const { value, source } = node;
    if (typeof value !== "number") return value;
    const isExact = /^0[xo]/.test(source) ? Number.isSafeInteger(value) : isExactNumeral(source);
    if (isExact || (Number.isFinite(value) && MAY_ROUND.test(String(this.#steps.at(-1))))) return value;
    return this.#report(
      node,
      "bad-value",
      `A JSON number cannot hold ${source} exactly. If it is text, put it in quotes.`,
    );
  }

  #within<T>(step: Step, work: () => T): T {
    this.#steps.push(step);
    const result = work();
    this.#steps.pop();
    return result;
  }

  #report(node: ParsedNode, code: Code, message: string): undefined {
    this.root.at(...this.#steps).markBroken();
    this.diagnostics.error(this.#place(node), code, message);
    return undefined;
  }

  #place({ range }: ParsedNode): Place {
    return this.root.origin.file.placeAt(range[0], range[1]);
  }
}

/** A written `null` is a value. */
function isEmpty(node: ParsedNode | null): boolean {
  return node === null || (isScalar(node) && node.value === null && node.source === "");
}
