// Finds the `path` strings of a value. `Slot` may simplify a schema and a guard may not, so this reads the schema itself.
import { ToolError } from "../errors.js";
import { getOwn, isObject, type JsonObject, setOwn } from "../json.js";
import { isBigInteger, markedLike } from "../numerals.js";
import { isAmong } from "./checks.js";
import { keepsBounds, LOOKAHEAD } from "./match.js";
import { resolveReference } from "./shape.js";
import { mapSubschemas } from "./subschemas.js";
import { compilePattern, jsonType, PATH_KEYWORD, type PathAccess, type Schema, type SchemaObject } from "./types.js";

type Replace = (path: string, access: PathAccess) => Promise<string>;
type Key = string | number;

/**
 * A copy of a valid value in which each `path` string is replaced. A mark on an array holds for its items. In doubt
 * between branches, a string is a path.
 */
export async function mapPaths(root: Schema, value: unknown, replace: Replace, most = Infinity): Promise<unknown> {
  const walk = new PathWalk(isObject(root) ? root : {}, most);
  const holder: JsonObject = {};
  walk.copy([root], value, holder, "value");
  for (const { into, key, path, access } of walk.found) setOwn(into, String(key), await replace(path, access));
  return holder.value;
}

/** For each schema, whether a path can lie at or within it. */
const leads = new WeakMap<SchemaObject, boolean>();

class PathWalk {
  readonly found: { into: JsonObject; key: Key; path: string; access: PathAccess }[] = [];

  constructor(
    private readonly root: SchemaObject,
    private readonly most: number,
  ) {}

  copy(schemas: readonly unknown[], value: unknown, into: JsonObject, key: Key, inherited?: PathAccess): void {
    const put = <Put>(kept: Put): Put => (setOwn(into, key as string, kept), kept);
    const isWalked = typeof value === "string" || (typeof value === "object" && value !== null);
    if (!isWalked || !(inherited || schemas.some((schema) => this.#leadsToPath(schema)))) return void put(value);
    const nodes = this.#applying(schemas, value);
    const marks = [inherited, ...nodes.map((node) => node[PATH_KEYWORD])];
    const access = (["write", "read"] as const).find((mark) => marks.includes(mark));
    const inner = (member: Key): unknown[] => nodes.flatMap((node) => this.#mayGovern(node, member));
    if (typeof value === "string") {
      put(value);
      if (access && this.found.push({ into, key, path: value, access }) > this.most)
        throw new ToolError(`A call may name at most ${this.most} paths (--max-paths).`, { code: "too-large" });
    } else if (Array.isArray(value)) {
      const items = put(markedLike<object>(value, [])) as JsonObject;
      for (const [index, item] of value.entries()) this.copy(inner(index), item, items, index, access);
    } else {
      const mapped = put(markedLike<JsonObject>(value, {}));
      for (const [name, member] of Object.entries(value)) {
        // Models send "" for a path that they mean to leave out, and it would otherwise name the root.
        if (member === "" && !nodes.some((node) => requiredBy(node).includes(name)) && this.#isPlainPath(inner(name)))
          continue;
        this.copy(inner(name), member, mapped, name);
      }
    }
  }

  #leadsToPath(schema: unknown): boolean {
    if (!isObject(schema)) return false;
    if (!leads.has(schema)) {
      const within = this.#reached([schema], (node) => {
        const inner: unknown[] = [];
        mapSubschemas(node, (each, keyword) => (keyword === "$defs" || inner.push(each), each));
        return inner;
      });
      leads.set(
        schema,
        within.some((node) => node[PATH_KEYWORD]),
      );
    }
    return leads.get(schema)!;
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
    (!values || isAmong(values, value)) &&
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
