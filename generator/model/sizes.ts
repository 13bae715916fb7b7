// A few lines of references can stand for a schema that no walk would finish. Such a one is refused before any starts.
import type { SchemaObject } from "toolwright/internal/compiler";
import type { Diagnostics } from "../spec/diagnostics.js";
import type { Located } from "../spec/located.js";
import { type Definition, type Definitions, SAME_VALUE } from "./definitions.js";
import { findRings } from "./rings.js";
import { CONDITIONS, eachSubschema } from "./subschemas.js";

interface Size {
  /** The longest way in, through references too, but not round a ring. Ajv's compiler recurses along it. */
  depth: number;
  /** The parts that bear on one value. Ajv nests their code, and the runtime lists their combinations. */
  parts: number;
  /** The parts, once each schema that another extends is spelled out. */
  spelledOut: number;
  hasDefault: boolean;
}

interface Place {
  /** The keyword that the schema stands under. */
  holder?: string;
  isInCondition?: boolean;
  /** It describes a field or an item of the named schema that holds it. */
  isInPart?: boolean;
  /** The ring of that named schema. */
  ring?: ReadonlySet<Definition>;
}

export const MAX_DEPTH = 200;
const MAX_PARTS = 1000;
/** Schemas that all lead to each other. */
const MAX_RING = 1000;
const MAX_SPELLED_OUT = 50_000;
const LEAF: Size = { depth: 1, parts: 1, spelledOut: 1, hasDefault: false };

export class SizeCheck {
  /** Many schemas may then lie just under a limit, so checks that resolve each of them are better skipped. */
  hasRefused = false;
  readonly #known = new Map<Definition, Size>();
  #rings = new Map<Definition, Set<Definition>>();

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
    const all = [...definitions];
    this.#rings = findRings(all, (each) => (this.#known.has(each) ? [] : this.definitions.namedIn(each.schema)));
    for (const definition of all) this.#sizeOf(definition, 0);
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
      const ring = this.#rings.get(definition);
      const size = this.#measure(definition.schema, outerDepth, {
        ring: ring && ring.size <= MAX_RING ? ring : undefined,
      });
      if (this.#isWithinLimits(size, definition.at)) this.#known.set(definition, size);
      else definition.schema = {};
    }
    return this.#known.get(definition)!;
  }

  #measure(schema: SchemaObject, outerDepth: number, place: Place = {}): Size {
    const { holder = "", isInCondition = false, isInPart = false, ring } = place;
    if (outerDepth > MAX_DEPTH) return { ...LEAF, depth: Infinity };
    const size = { ...LEAF, hasDefault: "default" in schema };
    const target = this.definitions.targetOf(schema);
    const isSpelledOut = holder === "allOf" || holder === "" || schema.properties !== undefined;
    // A way round a ring may pass every schema in it, though none is deep. Each is measured, and compiled, by itself.
    const staysApart =
      target &&
      ring?.has(target) &&
      isInPart &&
      !(isSpelledOut || isInCondition || size.hasDefault || "default" in target.schema);
    if (target && !staysApart) {
      const named = this.#sizeOf(target, outerDepth + 1);
      size.depth += named.depth;
      size.parts += named.parts;
      size.hasDefault ||= named.hasDefault;
      if (isSpelledOut) size.spelledOut += named.spelledOut;
    }
    eachSubschema(schema, (subschema, keyword) => {
      const isTested = isInCondition || CONDITIONS.has(keyword);
      const inner = this.#measure(subschema, outerDepth + 1, {
        holder: keyword,
        isInCondition: isTested,
        isInPart: isInPart || !SAME_VALUE.has(keyword),
        ring,
      });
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
