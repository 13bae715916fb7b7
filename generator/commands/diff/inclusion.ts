// Proves that each value of one schema is a value of another. Where it cannot, it names the gap.
import { getOwn, isObject, preview, type Schema, type SchemaObject } from "toolwright/internal/compiler";
import { branchesOf, propertiesOf, requiredOf } from "../../model/subschemas.js";
import {
  type Alternative,
  allowsKind,
  allowsValue,
  alternativesOf,
  areDisjoint,
  fieldOf,
  itemOf,
  type Kind,
  listedFields,
  otherFieldsOf,
  partsOf,
  patternsOf,
  present,
  requires,
  type Position,
  statedAt,
  statedFor,
  distinctIndexes,
  Undecided,
} from "./alternatives.js";
import { brokenBounds } from "./bounds.js";
import { areSame } from "./sameness.js";

export interface Gap {
  /** Such as `.boxes[].size`. */
  path: string;
  /** The wide schema refuses these values, lacks the field, requires it, has a limit, or has a keyword that defies proof. */
  kind: "values" | "absent" | "required" | "limit" | "undecided";
  detail: string;
}

/** Keywords that hold only if the narrow schema has the very same ones, by the kind of value that they test. */
const OPAQUE: readonly { keywords: string[]; kind?: Kind }[] = [
  { keywords: ["if", "then", "else"] },
  { keywords: ["contains", "minContains", "maxContains"], kind: "array" },
  ...["propertyNames", "dependentRequired", "dependentSchemas", "dependencies"].map((keyword) => ({
    keywords: [keyword],
    kind: "object" as const,
  })),
];
const KIND_WORDS: Partial<Record<Kind, string>> = {
  integer: "an integer",
  fraction: "a fraction",
  array: "a list",
  object: "an object",
};
const MOST_GAPS = 50;
const MOST_STEPS = 200_000;

const gap = (kind: Gap["kind"], detail = ""): Gap => ({ path: "", kind, detail });
const under = (step: string, gaps: readonly Gap[]): Gap[] => gaps.map((each) => ({ ...each, path: step + each.path }));

/** Gives each schema a number, so that a set of them has a name. */
export class SchemaNames {
  readonly #numbers = new Map<Schema, number>();

  of(schemas: readonly Schema[]): string {
    for (const schema of schemas) if (!this.#numbers.has(schema)) this.#numbers.set(schema, this.#numbers.size);
    return [...new Set(schemas.map((schema) => this.#numbers.get(schema)!))].toSorted((a, b) => a - b).join();
  }
}

/** Empty if every value of `narrow` is valid under `wide`. Throws `Undecided`. */
export function gapsBetween(narrow: SchemaObject, wide: SchemaObject): Gap[] {
  return new Inclusion(wide).ofPosition({ root: narrow, schemas: [narrow] }, wide);
}

class Inclusion {
  readonly #names = new SchemaNames();
  /** Pairs that are being proved, or were proved by counting on those. Meeting one again ends a recursion. */
  readonly #assumed = new Set<string>();
  readonly #refuted = new Map<string, Gap[]>();
  #steps = 0;

  constructor(private readonly wideRoot: SchemaObject) {}

  ofPosition(narrow: Position, wide: Schema): Gap[] {
    const pair = `${this.#names.of(narrow.schemas)}<${this.#names.of([wide])}`;
    if (wide === true || this.#assumed.has(pair)) return [];
    if (this.#refuted.has(pair)) return this.#refuted.get(pair)!;
    if (narrow.schemas.some((schema) => areSame(schema, narrow.root, wide, this.wideRoot))) return [];
    const before = this.#assumed.size;
    this.#assumed.add(pair);
    const alternatives = alternativesOf(narrow);
    const found =
      wide === false ? alternatives.map(() => gap("absent")) : alternatives.flatMap((each) => this.#gaps(each, wide));
    const gaps = [...new Map(found.map((each) => [JSON.stringify(each), each])).values()].slice(0, MOST_GAPS);
    if (gaps.length > 0) {
      for (const doubtful of [...this.#assumed].slice(before)) this.#assumed.delete(doubtful);
      this.#refuted.set(pair, gaps);
    }
    return gaps;
  }

  #gaps(narrow: Alternative, wide: Schema): Gap[] {
    if (++this.#steps > MOST_STEPS) throw new Undecided("it is too large");
    const { kind, literal } = narrow;
    if (wide === true) return [];
    const isListed = (node: SchemaObject): boolean =>
      literal ? allowsValue(node, literal.value) : !("enum" in node || "const" in node);
    if (wide === false || !allowsKind(wide, kind)) return [refusalOf(narrow)];
    if (narrow.nodes.some((node) => areSame(node, narrow.root, wide, this.wideRoot))) return [];
    if (!isListed(wide))
      return [literal ? refusalOf(narrow) : gap("limit", `the values ${preview(wide.enum ?? [wide.const])}`)];
    return [
      ...partsOf(wide, this.wideRoot).flatMap((part) => this.#gaps(narrow, part)),
      ...["anyOf", "oneOf"].flatMap((keyword) => this.#unionGaps(narrow, wide, keyword)),
      ...brokenBounds(narrow, wide).map((keyword) => gap("limit", `${keyword} ${preview(wide[keyword])}`)),
      ...(kind === "object" ? this.#fieldGaps(narrow, wide) : kind === "array" ? this.#itemGaps(narrow, wide) : []),
      ...this.#unproven(narrow, wide).map((keyword) => gap("undecided", keyword)),
    ];
  }

  #unionGaps(narrow: Alternative, wide: SchemaObject, keyword: string): Gap[] {
    if (!(keyword in wide) || this.#shares(narrow, wide, [keyword])) return [];
    const possible = branchesOf(wide, keyword).filter((branch) => !this.#excludes(narrow, branch));
    const [nearest = [refusalOf(narrow)]] = possible
      .map((branch) => this.#gaps(narrow, branch))
      .toSorted((a, b) => a.length - b.length);
    // A value that two branches of a oneOf allow is refused.
    return nearest.length === 0 && keyword === "oneOf" && possible.length > 1 ? [gap("undecided", keyword)] : nearest;
  }

  #fieldGaps(narrow: Alternative, wide: SchemaObject): Gap[] {
    const { root, nodes } = narrow;
    const evaluated = this.#surelyEvaluated(wide);
    const leftover = "additionalProperties" in wide ? [] : present([wide.unevaluatedProperties]);
    const ofField = (name: string): Gap[] => {
      const stated = statedFor(wide, name);
      const schemas = stated.length > 0 || evaluated.has(name) ? stated : leftover;
      return under(
        `.${name}`,
        schemas.flatMap((schema) => this.ofPosition(fieldOf(narrow, name), schema)),
      );
    };
    const ofPattern = ([pattern, schema]: [string, Schema]): Gap[] => {
      const alike = present(nodes.map((node) => getOwn(node.patternProperties, pattern)));
      return this.ofPosition(alike.length > 0 ? { root, schemas: alike } : otherFieldsOf(narrow, []), schema);
    };
    const others = otherFieldsOf(
      narrow,
      patternsOf(wide).map(([pattern]) => pattern),
    );
    const ofOthers = present([wide.additionalProperties, ...leftover]).flatMap((schema) =>
      this.ofPosition(others, schema),
    );
    return [
      ...requiredOf(wide).flatMap((name) => (requires(narrow, name) ? [] : under(`.${name}`, [gap("required")]))),
      ...[...new Set([...listedFields(narrow), ...Object.keys(propertiesOf(wide))])].flatMap(ofField),
      ...under(".*", [...patternsOf(wide).flatMap(ofPattern), ...ofOthers]),
    ];
  }

  #surelyEvaluated(wide: SchemaObject): Set<string> {
    const parts = new Set([wide]);
    for (const part of parts) for (const inner of partsOf(part, this.wideRoot).filter(isObject)) parts.add(inner);
    return new Set([...parts].flatMap((part) => Object.keys(propertiesOf(part))));
  }

  #itemGaps(narrow: Alternative, wide: SchemaObject): Gap[] {
    return distinctIndexes([...narrow.nodes, wide]).flatMap(({ index, step }) =>
      under(
        step,
        statedAt(wide, index).flatMap((schema) => this.ofPosition(itemOf(narrow, index), schema)),
      ),
    );
  }

  #unproven(narrow: Alternative, wide: SchemaObject): string[] {
    const changed = OPAQUE.filter(
      ({ keywords, kind = narrow.kind }) =>
        kind === narrow.kind && keywords[0]! in wide && !this.#shares(narrow, wide, keywords),
    );
    const isDenied =
      "not" in wide && !this.#shares(narrow, wide, ["not"]) && !this.#excludes(narrow, wide.not as Schema);
    return [
      ...changed.map(({ keywords }) => keywords[0]!),
      ...(isDenied ? ["not"] : []),
      ...(narrow.kind === "array" && "unevaluatedItems" in wide ? ["unevaluatedItems"] : []),
    ];
  }

  #shares({ nodes, root }: Alternative, wide: SchemaObject, keywords: readonly string[]): boolean {
    const picked = (node: SchemaObject): SchemaObject =>
      Object.fromEntries(Object.entries(node).filter(([keyword]) => keywords.includes(keyword)));
    return nodes.some((node) => areSame(picked(node), root, picked(wide), this.wideRoot));
  }

  #excludes(narrow: Alternative, wide: Schema): boolean {
    return alternativesOf({ root: this.wideRoot, schemas: [wide] }).every((other) => areDisjoint(narrow, other));
  }
}

/** An object of a tagged union is known by its tag. */
function refusalOf(narrow: Alternative): Gap {
  const { kind, literal } = narrow;
  if (literal) return gap("values", preview(literal.value));
  const tags = (kind === "object" ? listedFields(narrow) : []).flatMap((name) => {
    const [only, ...others] = alternativesOf(fieldOf(narrow, name));
    return only?.literal && others.length === 0 ? ` with ${name}: ${preview(only.literal.value)}` : [];
  });
  return gap("values", (KIND_WORDS[kind] ?? `a ${kind}`) + (tags[0] ?? ""));
}
