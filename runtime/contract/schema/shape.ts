// A schema as something to walk beside a value. Compiled validators decide what is valid; this view only says which
// part of the schema governs each place, which repair, defaults and messages all need to know.
import { getOwn, isObject, pointerSegments } from "../json.js";
import { isAmong } from "./checks.js";
import { compilePattern, jsonType, type Schema, type SchemaObject } from "./types.js";

/** Unions that multiply past this are left to the validator. */
const MAX_ALTERNATIVES = 256;

const slotsByRoot = new WeakMap<SchemaObject, Map<SchemaObject, Slot>>();

/** A place in a value, with the alternatives that its schemas allow there. */
export class Slot {
  static readonly ANY = new Slot([], {});
  #shapes: Shape[] | undefined;

  private constructor(
    private readonly schemas: readonly Schema[],
    private readonly root: SchemaObject,
  ) {}

  static of(root: Schema): Slot {
    return Slot.within(typeof root === "boolean" ? {} : root, [root]);
  }

  /** Slots are shared, so that walking a deep value of a recursive schema builds nothing new. */
  static within(root: SchemaObject, schemas: readonly Schema[]): Slot {
    const [only] = schemas;
    if (only === undefined) return Slot.ANY;
    if (schemas.length > 1 || typeof only === "boolean") return new Slot(schemas, root);
    let slots = slotsByRoot.get(root);
    if (!slots) slotsByRoot.set(root, (slots = new Map()));
    let slot = slots.get(only);
    if (!slot) slots.set(only, (slot = new Slot(schemas, root)));
    return slot;
  }

  get shapes(): readonly Shape[] {
    return (this.#shapes ??= expandAll(this.schemas, this.root, []).map((nodes) => new Shape(nodes, this.root)));
  }

  /** A default beside a union counts, and one inside a single branch does not. */
  get default(): unknown {
    const value = this.shapes[0]?.keyword("default");
    return value !== undefined && this.shapes.every((shape) => shape.keyword("default") === value) ? value : undefined;
  }

  admits(value: unknown): boolean {
    return this.shapes.some((shape) => shape.admits(value));
  }
}

/** One alternative: schema objects that all apply, with no union left among them. */
export class Shape {
  readonly fields = new Map<string, Slot>();
  readonly required = new Set<string>();
  /** The JSON types allowed, or undefined for any. */
  readonly types: readonly string[] | undefined;
  /** The values allowed by `enum` and `const`, or undefined for any. */
  readonly values: readonly unknown[] | undefined;
  readonly #patterns: { pattern: RegExp; schema: Schema }[] = [];
  readonly #tupleLength: number;
  readonly #rest: Slot;
  readonly #items: Slot;
  #defaults: [name: string, value: unknown][] | undefined;

  constructor(
    readonly nodes: readonly SchemaObject[],
    private readonly root: SchemaObject,
  ) {
    const fieldSchemas = new Map<string, Schema[]>();
    for (const node of nodes) {
      for (const [name, schema] of schemaEntries(node.properties)) {
        fieldSchemas.set(name, [...(fieldSchemas.get(name) ?? []), schema]);
      }
      for (const [source, schema] of schemaEntries(node.patternProperties)) {
        this.#patterns.push({ pattern: compilePattern(source), schema });
      }
      if (Array.isArray(node.required)) for (const name of node.required) this.required.add(name);
      const { type } = node as { type?: string | string[] };
      if (type !== undefined) this.types = commonTypes(this.types, typeof type === "string" ? [type] : type);
      const listed = "const" in node ? [node.const] : (node.enum as unknown[] | undefined);
      if (listed) this.values = listed.filter((value) => !this.values || isAmong(this.values, value));
    }
    for (const [name, schemas] of fieldSchemas)
      this.fields.set(name, Slot.within(root, [...schemas, ...this.#patterned(name)]));
    this.#tupleLength = Math.max(0, ...nodes.map((node) => tupleOf(node).length));
    this.#rest = this.#collect((node) => node.additionalProperties ?? node.unevaluatedProperties);
    this.#items = this.#collect((node) => node.items ?? node.unevaluatedItems);
  }

  get defaults(): readonly [name: string, value: unknown][] {
    this.#defaults ??= [...this.fields]
      .map(([name, slot]): [string, unknown] => [name, slot.default])
      .filter(([, value]) => value !== undefined);
    return this.#defaults;
  }

  keyword(name: string): unknown {
    for (const node of this.nodes) if (node[name] !== undefined) return node[name];
    return undefined;
  }

  /** Whether the value is of the right kind, whatever it holds. */
  admits(value: unknown): boolean {
    if (this.values) return isAmong(this.values, value);
    if (!this.types) return true;
    return this.types.includes(jsonType(value)) || (Number.isInteger(value) && this.types.includes("integer"));
  }

  /** A field that is not allowed gets a slot with no shapes. */
  field(name: string): Slot {
    const listed = this.fields.get(name);
    if (listed) return listed;
    if (this.#patterns.length === 0) return this.#rest;
    const schemas = this.#patterned(name);
    return schemas.length > 0 ? Slot.within(this.root, schemas) : this.#rest;
  }

  element(index: number): Slot {
    if (index >= this.#tupleLength) return this.#items;
    return this.#collect((node) => tupleOf(node)[index] ?? node.items);
  }

  #patterned(name: string): Schema[] {
    return this.#patterns.filter(({ pattern }) => pattern.test(name)).map(({ schema }) => schema);
  }

  #collect(pick: (node: SchemaObject) => unknown): Slot {
    return Slot.within(this.root, this.nodes.map(pick).filter(isSchema));
  }
}

function isSchema(value: unknown): value is Schema {
  return typeof value === "boolean" || isObject(value);
}

function schemaEntries(map: unknown): [string, Schema][] {
  return isObject(map) ? (Object.entries(map) as [string, Schema][]) : [];
}

function tupleOf(node: SchemaObject): unknown[] {
  return (node.prefixItems as unknown[] | undefined) ?? [];
}

function commonTypes(old: readonly string[] | undefined, added: readonly string[]): readonly string[] {
  if (!old) return added;
  const allows = (types: readonly string[], type: string): boolean =>
    types.includes(type) || (type === "integer" && types.includes("number"));
  return [...new Set([...old, ...added])].filter((type) => allows(old, type) && allows(added, type));
}

type Alternatives = SchemaObject[][];

function expandAll(schemas: readonly Schema[], root: SchemaObject, open: readonly Schema[]): Alternatives {
  if (schemas.length === 1) return expand(schemas[0]!, root, open);
  return schemas.map((schema) => expand(schema, root, open)).reduce(multiply, [[]]);
}

function expand(schema: Schema, root: SchemaObject, open: readonly Schema[]): Alternatives {
  if (schema === false) return [];
  if (schema === true || open.includes(schema)) return [[]];
  if (!(schema.$ref ?? schema.allOf ?? schema.anyOf ?? schema.oneOf)) return [[schema]];
  const inside = [...open, schema];
  const together = [resolveReference(schema.$ref, root), schema.allOf].flat().filter(isSchema);
  const unions = [schema.anyOf, schema.oneOf]
    .filter((branches): branches is Schema[] => Array.isArray(branches))
    .map((branches) => branches.flatMap((branch) => expand(branch, root, inside)));
  return [expandAll(together, root, inside), ...unions].reduce(multiply, [[schema]]);
}

function multiply(left: Alternatives, right: Alternatives): Alternatives {
  if (left.length > 1 && right.length > 1 && left.length * right.length > MAX_ALTERNATIVES) return left;
  return left.flatMap((first) => right.map((second) => [...first, ...second]));
}

/** The target of a JSON Pointer reference. The compiler rewrites every other kind as one. */
export function resolveReference(reference: unknown, root: SchemaObject): unknown {
  if (typeof reference !== "string" || !/^#(\/|$)/.test(reference)) return undefined;
  return pointerSegments(decodeURIComponent(reference.slice(1))).reduce<unknown>(getOwn, root);
}
