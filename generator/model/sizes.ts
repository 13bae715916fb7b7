// A few lines of references can stand for a schema that no walk would finish. Such a one is refused before any starts.
import type { SchemaObject } from "toolwright/internal/compiler";
import type { Diagnostics } from "../spec/diagnostics.js";
import type { Located } from "../spec/located.js";
import { type Definition, type Definitions, SAME_VALUE } from "./definitions.js";
import { CONDITIONS, eachSubschema } from "./subschemas.js";

interface Size {
  /** The longest way in, through references too. Ajv's compiler recurses along it. */
  depth: number;
  /** The parts that bear on one value. Ajv nests their code, and the runtime lists their combinations. */
  parts: number;
  /** The parts, once each schema that another extends is spelled out. */
  spelledOut: number;
  hasDefault: boolean;
}

export const MAX_DEPTH = 200;
const MAX_PARTS = 1000;
const MAX_SPELLED_OUT = 50_000;
const LEAF: Size = { depth: 1, parts: 1, spelledOut: 1, hasDefault: false };

export class SizeCheck {
  /** Many schemas may then lie just under a limit, so checks that resolve each of them are better skipped. */
  hasRefused = false;
  readonly #known = new Map<Definition, Size>();

  constructor(
    private readonly definitions: Definitions,
    private readonly diagnostics: Diagnostics,
  ) {}

  /** Reports a schema that is too large. */
  passes(schema: SchemaObject, at: Located): boolean {
    return this.#isWithinLimits(this.#measure(schema, 0), at);
  }

  /** Reports and empties those that are too large. */
  limit(definitions: Iterable<Definition>): void {
    for (const definition of definitions) this.#sizeOf(definition, 0);
  }

  #isWithinLimits(size: Size, at: Located): boolean {
    const problem =
      (size.depth > MAX_DEPTH && `is in a nest or a chain of references that is more than ${MAX_DEPTH} deep`) ||
      (size.parts > MAX_PARTS && `holds one value to more than ${MAX_PARTS} branches, conditions and defaults`) ||
      (size.spelledOut > MAX_SPELLED_OUT && `has more than ${MAX_SPELLED_OUT} parts, with those that it extends`);
    if (problem) this.diagnostics.error(at.key, "too-large", `This schema ${problem}.`);
    this.hasRefused ||= problem !== false;
    return !problem;
  }

  #sizeOf(definition: Definition, outerDepth: number): Size {
    if (!this.#known.has(definition)) {
      // One that recurs counts as a leaf there.
      this.#known.set(definition, LEAF);
      const size = this.#measure(definition.schema, outerDepth);
      if (this.#isWithinLimits(size, definition.at)) this.#known.set(definition, size);
      else definition.schema = {};
    }
    return this.#known.get(definition)!;
  }

  /** `holder` is the keyword that the schema stands under. */
  #measure(schema: SchemaObject, outerDepth: number, holder = "", isInCondition = false): Size {
    if (outerDepth > MAX_DEPTH) return { ...LEAF, depth: Infinity };
    const size = { ...LEAF, hasDefault: "default" in schema };
    const target = this.definitions.targetOf(schema);
    if (target) {
      const named = this.#sizeOf(target, outerDepth + 1);
      size.depth += named.depth;
      size.parts += named.parts;
      size.hasDefault ||= named.hasDefault;
      if (holder === "allOf" || holder === "" || schema.properties) size.spelledOut += named.spelledOut;
    }
    eachSubschema(schema, (subschema, keyword) => {
      const isTested = isInCondition || CONDITIONS.has(keyword);
      const inner = this.#measure(subschema, outerDepth + 1, keyword, isTested);
      size.depth = Math.max(size.depth, inner.depth + 1);
      size.spelledOut += inner.spelledOut;
      if (keyword === "allOf") size.hasDefault ||= inner.hasDefault;
      // A default that is an object has its own fields' defaults filled in.
      const isFilled = inner.hasDefault && inner.depth > 1;
      if (isTested || isFilled || SAME_VALUE.has(keyword) || inner.parts > MAX_PARTS) size.parts += inner.parts;
    });
    return size;
  }
}
