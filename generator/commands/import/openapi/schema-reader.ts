// What a schema says, however it is spread over references, `allOf` and unions.
import type { JsonObject } from "toolwright/internal/compiler";
import type { Direction } from "../../../model/contracts.js";
import { NESTING } from "../../../model/subschemas.js";
import { isTrue, listOf, objectOf, type Target, unlessInexpressible } from "./document.js";
import { typesOf } from "./keywords.js";
import type { Subtypes } from "./subtypes.js";

export interface Members {
  properties: Map<string, unknown>;
  required: Set<string>;
  /** It is nothing more than these members. */
  isPlain: boolean;
}

export class SchemaReader {
  constructor(
    private readonly subtypes: Subtypes,
    readonly direction: Direction,
    /** From OpenAPI 3.1 on, its schemas are plain JSON Schema. */
    readonly isJsonSchema: boolean,
  ) {}

  targetOf(schema: unknown): Target | undefined {
    return this.subtypes.targetOf(schema);
  }

  /** Those of all its parts. The outermost wins. */
  keywords(schema: unknown): JsonObject {
    return Object.assign({}, ...this.#partsOf(schema).toReversed()) as JsonObject;
  }

  /** The keywords of each thing that a value may be. */
  alternatives(schema: unknown): JsonObject[] {
    return this.#leavesOf(schema).map((leaf) => this.keywords(leaf));
  }

  /** The types of its alternatives, but for null. Empty if any will do. */
  types(schema: unknown): string[] {
    const each = this.alternatives(schema).map(typesOf);
    return each.some((types) => types.length === 0) ? [] : [...new Set(each.flat())].filter((type) => type !== "null");
  }

  /** Whether it goes only the other way, as a `readOnly` id does. */
  isHidden(schema: unknown): boolean {
    return this.#partsOf(schema).some((part) => isTrue(part[this.direction === "input" ? "readOnly" : "writeOnly"]));
  }

  hiddenMembers(schema: unknown): string[] {
    return [...this.#allMembers(schema).properties].filter(([, each]) => this.isHidden(each)).map(([name]) => name);
  }

  /** Without the hidden ones. */
  members(schema: unknown): Members {
    const members = this.#allMembers(schema);
    for (const name of this.hiddenMembers(schema)) {
      members.properties.delete(name);
      members.required.delete(name);
    }
    return members;
  }

  /** Those of every alternative. One is required if all require it. */
  membersOfAny(schema: unknown): Members {
    const each = this.#leavesOf(schema).map((leaf) => this.members(leaf));
    if (each.length < 2) return this.members(schema);
    const names = [...new Set(each.flatMap(({ properties }) => [...properties.keys()]))];
    const schemaOf = (name: string): unknown => {
      const anyOf = [...new Set(each.flatMap(({ properties }) => properties.get(name) ?? []))];
      return anyOf.length > 1 ? { anyOf } : anyOf[0];
    };
    return {
      properties: new Map(names.map((name) => [name, schemaOf(name)])),
      required: new Set(names.filter((name) => each.every(({ required }) => required.has(name)))),
      isPlain: each.every(({ isPlain }) => isPlain),
    };
  }

  /** Those that a part or a branch requires, and that none lists. Empty if it lists none itself, and so allows any. */
  unlistedMembers(schema: unknown): string[] {
    if (this.members(schema).properties.size === 0) return [];
    const each = this.#leavesOf(schema).map((leaf) => this.members(leaf));
    const required = new Set(each.flatMap((members) => [...members.required]));
    return [...required].filter((name) => !each.some(({ properties }) => properties.has(name)));
  }

  /** The schemas that a value must all pass. A union of one schema and null counts as that schema. */
  #partsOf(schema: unknown): JsonObject[] {
    const nodes = new Set([schema]);
    const parts: JsonObject[] = [];
    for (const node of nodes) {
      const { $ref: _reference, allOf, oneOf: _one, anyOf: _any, ...own } = objectOf(node);
      const branches = branchesOf(objectOf(node));
      // A reference that leads nowhere is reported where the schema is written.
      const target = unlessInexpressible(() => this.targetOf(node));
      const inner = [target ? [target.value] : [], listOf(allOf), branches.length === 1 ? branches : []];
      for (const each of inner.flat()) nodes.add(each);
      parts.push(branches.length > 1 ? { ...own, anyOf: branches } : own);
    }
    return parts;
  }

  /** Each branch of its unions, together with what stands beside them. */
  #leavesOf(schema: unknown, seen = new Set<unknown>()): unknown[] {
    const parts = this.#partsOf(schema);
    const branches = parts.flatMap(({ anyOf }) => listOf(anyOf));
    if (branches.length === 0) return [schema];
    const beside = parts.map(({ anyOf: _branches, discriminator: _discriminator, ...rest }) => rest);
    const fresh = branches.filter((branch) => !seen.has(branch) && seen.add(branch));
    return fresh.flatMap((branch) => this.#leavesOf({ allOf: [branch, ...beside] }, seen));
  }

  #allMembers(schema: unknown): Members {
    const members: Members = { properties: new Map(), required: new Set(), isPlain: true };
    for (const part of this.#partsOf(schema)) {
      for (const name of requiredIn(part)) members.required.add(name);
      for (const [name, property] of Object.entries(objectOf(part.properties))) {
        const earlier = members.properties.get(name);
        members.properties.set(name, earlier === undefined ? property : { allOf: [earlier, property] });
      }
      const nests = Object.keys(part).some(
        (key) => NESTING.has(key) && !/^(properties|\$defs)$/.test(key) && part[key] !== false,
      );
      const isObjectType = typesOf(part).every((type) => type === "object" || type === "null");
      if (nests || part.discriminator || !isObjectType) members.isPlain = false;
    }
    return members;
  }
}

function branchesOf({ oneOf, anyOf }: JsonObject): unknown[] {
  return [...listOf(oneOf), ...listOf(anyOf)].filter((branch) => typesOf(objectOf(branch)).join() !== "null");
}

export function requiredIn({ required, properties }: JsonObject): string[] {
  const marked = Object.entries(objectOf(properties)).filter(([, property]) => isTrue(objectOf(property).required));
  return [
    ...new Set([...listOf(required).filter((name) => typeof name === "string"), ...marked.map(([name]) => name)]),
  ];
}
