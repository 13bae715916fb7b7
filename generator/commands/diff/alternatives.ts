// A schema as a union of simple cases. The cases may hold more values than the schema does, and never fewer, so what is
// true of them all is true of it. The runtime's `Slot` is near to this, but guesses where a proof may not.
import {
  compilePattern,
  getOwn,
  isObject,
  jsonEqual,
  resolveReference,
  type Schema,
  type SchemaObject,
} from "toolwright/internal/compiler";
import { branchesOf, eachSubschema, propertiesOf, requiredOf } from "../../model/subschemas.js";

/** The comparison cannot be made. Its message ends a sentence. */
export class Undecided extends Error {}

/** Schemas that all hold at one place. With none, any value does. */
export interface Position {
  root: SchemaObject;
  schemas: readonly Schema[];
}

/** A number is an integer or a fraction, so that kinds do not overlap. */
export type Kind = "null" | "boolean" | "string" | "integer" | "fraction" | "array" | "object";

export interface Alternative {
  root: SchemaObject;
  /** Schema objects that all hold. */
  nodes: readonly SchemaObject[];
  kind: Kind;
  /** Present if it is one value. */
  literal?: { value: unknown };
}

const KINDS: readonly Kind[] = ["string", "integer", "fraction", "boolean", "null", "array", "object"];
const MOST_ALTERNATIVES = 1000;
const SAME_OBJECT = new Set(["allOf", "anyOf", "oneOf", "if", "then", "else", "dependentSchemas"]);

export function targetOf({ $ref }: SchemaObject, root: SchemaObject): Schema {
  const target = resolveReference($ref, root);
  if (isObject(target) || typeof target === "boolean") return target;
  throw new Undecided(`the reference ${JSON.stringify($ref)} is not a pointer into the schema`);
}

/** The schemas that hold wherever this one does. */
export function partsOf(node: SchemaObject, root: SchemaObject): Schema[] {
  return [...("$ref" in node ? [targetOf(node, root)] : []), ...branchesOf(node, "allOf")];
}

export function allowsKind({ type }: SchemaObject, kind: Kind): boolean {
  const types = [type].flat();
  return type === undefined || types.includes(kind) || (types.includes("number") && isNumeric(kind));
}

export function isNumeric(kind: Kind): boolean {
  return kind === "integer" || kind === "fraction";
}

export function allowsValue(node: SchemaObject, value: unknown): boolean {
  const isIt = (listed: unknown): boolean => jsonEqual(listed, value);
  return (!("const" in node) || isIt(node.const)) && (!Array.isArray(node.enum) || node.enum.some(isIt));
}

export function alternativesOf({ root, schemas }: Position): Alternative[] {
  return conjunctions(schemas, root, []).flatMap((nodes): Alternative[] => {
    const isAllowed = (kind: Kind): boolean => nodes.every((node) => allowsKind(node, kind));
    const literals = (values: readonly unknown[]): Alternative[] =>
      values
        .filter((value) => isAllowed(kindOf(value)) && nodes.every((node) => allowsValue(node, value)))
        .map((value) => ({ root, nodes, kind: kindOf(value), literal: { value } }));
    const listing = nodes.find((node) => "const" in node || Array.isArray(node.enum));
    if (listing) return literals("const" in listing ? [listing.const] : (listing.enum as unknown[]));
    const many = KINDS.filter((kind) => kind !== "boolean" && kind !== "null" && isAllowed(kind));
    return [...many.map((kind) => ({ root, nodes, kind })), ...literals([true, false, null])];
  });
}

function kindOf(value: unknown): Kind {
  if (typeof value === "number") return Number.isInteger(value) ? "integer" : "fraction";
  return value === null ? "null" : Array.isArray(value) ? "array" : (typeof value as Kind);
}

function conjunctions(schemas: readonly Schema[], root: SchemaObject, open: readonly Schema[]): SchemaObject[][] {
  const expand = (schema: Schema): SchemaObject[][] => {
    if (typeof schema === "boolean") return schema ? [[]] : [];
    if (open.includes(schema)) throw new Undecided("a schema refers to itself with nothing in between");
    const inside = [...open, schema];
    const unions = ["anyOf", "oneOf"]
      .filter((keyword) => keyword in schema)
      .map((keyword) => branchesOf(schema, keyword).flatMap((branch) => conjunctions([branch], root, inside)));
    return [conjunctions(partsOf(schema, root), root, inside), ...unions].reduce(multiply, [[schema]]);
  };
  return schemas.map(expand).reduce(multiply, [[]]);
}

function multiply(left: SchemaObject[][], right: SchemaObject[][]): SchemaObject[][] {
  if (left.length * right.length > MOST_ALTERNATIVES) throw new Undecided("its unions have too many cases");
  return left.flatMap((first) => right.map((second) => [...first, ...second]));
}

export function listedFields({ nodes }: Alternative): string[] {
  return [...new Set(nodes.flatMap((node) => Object.keys(propertiesOf(node))))];
}

export function requires({ nodes }: Alternative, name: string): boolean {
  return nodes.some((node) => requiredOf(node).includes(name));
}

export function patternsOf(node: SchemaObject): [pattern: string, schema: Schema][] {
  return Object.entries((node.patternProperties ?? {}) as Record<string, Schema>);
}

/** What one schema object's `properties`, `patternProperties` and `additionalProperties` say of a field. */
export function statedFor(node: SchemaObject, name: string): Schema[] {
  const matching = patternsOf(node).flatMap(([pattern, schema]) => (compilePattern(pattern).test(name) ? schema : []));
  const stated = present([getOwn(node.properties, name), ...matching]);
  return stated.length > 0 ? stated : present([node.additionalProperties]);
}

export function fieldOf({ root, nodes }: Alternative, name: string): Position {
  return { root, schemas: nodes.flatMap((node) => [...statedFor(node, name), ...unevaluated(node, root, name)]) };
}

/** Any field that no `properties` of the alternative lists, and that none of `patterns` matches. */
export function otherFieldsOf({ root, nodes }: Alternative, patterns: readonly string[]): Position {
  const bounding = nodes.filter((node) => patternsOf(node).every(([pattern]) => patterns.includes(pattern)));
  return {
    root,
    schemas: bounding.flatMap((node) => present([node.additionalProperties, ...unevaluated(node, root)])),
  };
}

/** `unevaluatedProperties`, if it is sure to govern the field. With no name, that is any field which the node does not list. */
function unevaluated(node: SchemaObject, root: SchemaObject, name?: string): Schema[] {
  if (!("unevaluatedProperties" in node)) return [];
  const reached = new Set([node]);
  for (const part of reached) {
    const isOpen = ["patternProperties", "additionalProperties", "dependencies"].some((keyword) => keyword in part);
    const names = Object.keys(propertiesOf(part));
    const mayList = name === undefined ? part !== node && names.length > 0 : names.includes(name);
    if (isOpen || mayList || (part !== node && "unevaluatedProperties" in part)) return [];
    for (const inner of partsOf(part, root).filter(isObject)) reached.add(inner);
    eachSubschema(part, (inner, keyword) => SAME_OBJECT.has(keyword) && reached.add(inner));
  }
  return present([node.unevaluatedProperties]);
}

/** Draft-07 spells a tuple as a list under `items`. */
function tupleOf({ prefixItems, items }: SchemaObject): readonly Schema[] {
  return (Array.isArray(items) ? items : (prefixItems ?? [])) as Schema[];
}

export function statedAt(node: SchemaObject, index: number): Schema[] {
  return present([tupleOf(node)[index] ?? (Array.isArray(node.items) ? node.additionalItems : node.items)]);
}

export function itemOf({ root, nodes }: Alternative, index: number): Position {
  return { root, schemas: nodes.flatMap((node) => statedAt(node, index)) };
}

/** Each index that has a schema of its own, and one more that stands for all the rest. */
export function distinctIndexes(nodes: readonly SchemaObject[]): { index: number; step: string }[] {
  const length = Math.max(0, ...nodes.map((node) => tupleOf(node).length));
  return Array.from({ length: length + 1 }, (_, index) => ({ index, step: index < length ? `[${index}]` : "[]" }));
}

export function present(schemas: readonly unknown[]): Schema[] {
  return schemas.filter((schema): schema is Schema => typeof schema === "boolean" || isObject(schema));
}

/** True only if no value can be of both. Objects are told apart by a field that one of them requires. */
export function areDisjoint(left: Alternative, right: Alternative, depth = 2): boolean {
  if (left.kind !== right.kind) return true;
  if (left.literal && right.literal) return !jsonEqual(left.literal.value, right.literal.value);
  if (left.kind !== "object" || depth === 0) return false;
  return [...left.nodes, ...right.nodes].flatMap(requiredOf).some((name) => {
    const others = alternativesOf(fieldOf(right, name));
    return alternativesOf(fieldOf(left, name)).every((one) =>
      others.every((other) => areDisjoint(one, other, depth - 1)),
    );
  });
}
