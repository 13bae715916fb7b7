// Finds the `path` strings of a value. `Slot` may simplify a schema and a guard may not, so this reads the schema itself.
import { getOwn, isObject, type JsonObject, jsonEqual, setOwn } from "../json.js";
import { isBigInteger, markedLike } from "../numerals.js";
import { keepsBounds, LOOKAHEAD } from "./match.js";
import { resolveReference } from "./shape.js";
import { compilePattern, jsonType, PATH_KEYWORD, type PathAccess, type Schema, type SchemaObject } from "./types.js";

type Replace = (path: string, access: PathAccess) => Promise<string>;
type Key = string | number;

/**
 * A copy of a valid value in which each `path` string is replaced. A mark on an array holds for its items. In doubt
 * between branches, a string is a path.
 */
export function mapPaths(root: Schema, value: unknown, replace: Replace): Promise<unknown> {
  return new PathWalk(isObject(root) ? root : {}).map([root], value, replace);
}

class PathWalk {
  constructor(private readonly root: SchemaObject) {}

  async map(schemas: readonly unknown[], value: unknown, replace: Replace, inherited?: PathAccess): Promise<unknown> {
    const nodes = this.#applying(schemas, value);
    const marks = [inherited, ...nodes.map((node) => node[PATH_KEYWORD])];
    const access = (["write", "read"] as const).find((mark) => marks.includes(mark));
    if (typeof value === "string") return access ? replace(value, access) : value;
    if (nodes.length === 0 && !access) return value;
    const inner = (key: Key): unknown[] => nodes.flatMap((node) => this.#mayGovern(node, key));
    if (Array.isArray(value)) {
      const items = markedLike<unknown[]>(value, []);
      for (const [index, item] of value.entries()) items.push(await this.map(inner(index), item, replace, access));
      return items;
    }
    if (!isObject(value)) return value;
    const mapped = markedLike<JsonObject>(value, {});
    for (const [name, member] of Object.entries(value)) {
      // Models send "" for a path that they mean to leave out, and it would otherwise name the root.
      if (member === "" && !nodes.some((node) => requiredBy(node).includes(name)) && this.#isPlainPath(inner(name)))
        continue;
      setOwn(mapped, name, await this.map(inner(name), member, replace));
    }
    return mapped;
  }

  #isPlainPath(schemas: readonly unknown[]): boolean {
    const nodes = this.#applying(schemas, "");
    return nodes.some((node) => node[PATH_KEYWORD]) && nodes.every((node) => node.default === undefined);
  }

  /** Each union is judged by itself, so that nothing multiplies. */
  #applying(schemas: readonly unknown[], value: unknown): SchemaObject[] {
    return this.#reached(schemas, (node) =>
      unionsOf(node).flatMap((branches) => {
        const possible = branches.filter((branch) => this.#mayPass(branch, value, LOOKAHEAD, []));
        // A default may have been filled in since the value was checked.
        return possible.length > 0 ? possible : branches;
      }),
    );
  }

  /** The schemas with all that they include, and all that `further` adds for the same place. */
  #reached(schemas: readonly unknown[], further: (node: SchemaObject) => unknown[]): SchemaObject[] {
    const nodes = new Set<SchemaObject>(schemas.filter(isObject));
    for (const node of nodes)
      for (const part of [...this.#partsOf(node), ...further(node)]) if (isObject(part)) nodes.add(part);
    return [...nodes];
  }

  #partsOf(node: SchemaObject): unknown[] {
    return [resolveReference(node.$ref, this.root) ?? [], node.allOf ?? []].flat();
  }

  /** With `unevaluated…`, unless the member is certain to be evaluated. */
  #mayGovern(node: SchemaObject, key: Key): unknown[] {
    const rest = unevaluatedOf(node, key);
    const isLeft = rest !== undefined && this.#reached([node], () => []).every((part) => !evaluates(part, key));
    return isLeft ? [rest] : governing(node, key);
  }

  /** False only if the value is certain to fail. */
  #mayPass(schema: unknown, value: unknown, depth: number, open: readonly unknown[]): boolean {
    if (!isObject(schema) || open.includes(schema)) return schema !== false;
    const passes = (part: unknown): boolean => this.#mayPass(part, value, depth, [...open, schema]);
    return (
      admits(schema, value) &&
      (depth === 0 || this.#membersMayPass(schema, value, depth - 1)) &&
      this.#partsOf(schema).every(passes) &&
      unionsOf(schema).every((branches) => branches.some(passes))
    );
  }

  #membersMayPass(node: SchemaObject, value: unknown, depth: number): boolean {
    if (typeof value !== "object" || value === null) return true;
    if (isObject(value) && requiredBy(node).some((name) => getOwn(value, name) === undefined)) return false;
    const members: [Key, unknown][] = Array.isArray(value) ? [...value.entries()] : Object.entries(value);
    return members.every(
      ([key, member]) =>
        governing(node, key).every((schema) => this.#mayPass(schema, member, depth, [])) && !this.#isStray(node, key),
    );
  }

  /** Whether a closed object has no part, however conditional, that knows the member. */
  #isStray(node: SchemaObject, key: Key): boolean {
    if (typeof key === "number" || node.unevaluatedProperties !== false) return false;
    const parts = this.#reached([node], (each) => [
      ...unionsOf(each).flat(),
      each.if,
      each.then,
      each.else,
      ...Object.values(each.dependentSchemas ?? {}),
    ]);
    return parts.every((part) => !evaluates(part, key) && !part.unevaluatedProperties);
  }
}

/** The schemas that one schema object itself applies to a field or an item. */
function governing(node: SchemaObject, key: Key): unknown[] {
  if (typeof key === "number") return defined((node.prefixItems as unknown[] | undefined)?.[key] ?? node.items);
  const patterned = Object.entries(node.patternProperties ?? {}).filter(([source]) => compilePattern(source).test(key));
  const listed = [...defined(getOwn(node.properties, key)), ...patterned.map(([, schema]) => schema)];
  return listed.length > 0 ? listed : defined(node.additionalProperties);
}

function evaluates(node: SchemaObject, key: Key): boolean {
  return governing(node, key).length > 0;
}

function unevaluatedOf(node: SchemaObject, key: Key): unknown {
  return typeof key === "number" ? node.unevaluatedItems : node.unevaluatedProperties;
}

function admits(node: SchemaObject, value: unknown): boolean {
  const types = node.type === undefined ? undefined : [node.type].flat();
  const values = "const" in node ? [node.const] : (node.enum as unknown[] | undefined);
  return (
    (!types ||
      types.includes(jsonType(value)) ||
      (Number.isInteger(value) && types.includes("integer")) ||
      (isBigInteger(value) && (types.includes("integer") || types.includes("number")))) &&
    (!values || values.some((allowed) => jsonEqual(allowed, value))) &&
    keepsBounds(node, value)
  );
}

function unionsOf(node: SchemaObject): unknown[][] {
  return [node.anyOf, node.oneOf].filter((branches) => Array.isArray(branches));
}

function requiredBy(node: SchemaObject): string[] {
  return Array.isArray(node.required) ? node.required : [];
}

function defined(schema: unknown): unknown[] {
  return schema === undefined ? [] : [schema];
}
